package dev.klamm.api.admin;

import dev.klamm.metadata.ClusterImage;
import dev.klamm.metadata.MetadataCache;
import dev.klamm.metadata.TopicInfo;
import dev.klamm.network.RequestContext;
import dev.klamm.network.RequestHandler;
import dev.klamm.protocol.Apis;
import dev.klamm.protocol.Api;
import io.vertx.core.Future;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.message.ListConfigResourcesRequestData;
import org.apache.kafka.common.message.ListConfigResourcesResponseData;
import org.apache.kafka.common.protocol.Errors;

/** Answers ListConfigResources. Version 0 asks only for subscriptions to client metrics, of which there are none. */
final class ListConfigResourcesHandler
        implements RequestHandler<ListConfigResourcesRequestData, ListConfigResourcesResponseData> {
    private final MetadataCache metadata;

    ListConfigResourcesHandler(MetadataCache metadata) {
        this.metadata = metadata;
    }

    @Override
    public Api<ListConfigResourcesRequestData, ListConfigResourcesResponseData> api() {
        return Apis.LIST_CONFIG_RESOURCES;
    }

    @Override
    public Future<ListConfigResourcesResponseData> handle(
            ListConfigResourcesRequestData request, RequestContext context) {
        var response = new ListConfigResourcesResponseData();
        Set<ConfigResource.Type> types = new LinkedHashSet<>();
        request.resourceTypes().forEach(id -> types.add(ConfigResource.Type.forId(id)));
        if (types.contains(ConfigResource.Type.UNKNOWN)) {
            return Future.succeededFuture(response.setErrorCode(Errors.UNSUPPORTED_VERSION.code()));
        }
        if (types.isEmpty() && context.version() > 0) {
            types.addAll(List.of(ConfigResource.Type.values()));
        }
        ClusterImage image = metadata.image();
        for (ConfigResource.Type type : types) {
            namesOf(type, image)
                    .forEach(name -> response.configResources()
                            .add(new ListConfigResourcesResponseData.ConfigResource()
                                    .setResourceType(type.id())
                                    .setResourceName(name)));
        }
        return Future.succeededFuture(response);
    }

    private static Stream<String> namesOf(ConfigResource.Type type, ClusterImage image) {
        return switch (type) {
            case TOPIC -> image.topics().stream().map(TopicInfo::name);
            case BROKER, BROKER_LOGGER -> image.brokers().stream().map(broker -> Integer.toString(broker.id()));
            default -> Stream.empty();
        };
    }
}
