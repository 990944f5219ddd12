package dev.klamm.api.admin;

import static dev.klamm.api.access.ItemLists.filtered;
import static io.vertx.core.Future.succeededFuture;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE_CONFIGS;
import static org.apache.kafka.common.protocol.Errors.CLUSTER_AUTHORIZATION_FAILED;
import static org.apache.kafka.common.resource.ResourceType.GROUP;
import static org.apache.kafka.common.resource.ResourceType.TOPIC;

import dev.klamm.admin.ConfigAdmin;
import dev.klamm.api.access.AccessContext;
import dev.klamm.api.access.ApiHandler;
import dev.klamm.metadata.ClusterImage;
import dev.klamm.metadata.MetadataCache;
import dev.klamm.metadata.TopicInfo;
import dev.klamm.network.RequestContext;
import io.vertx.core.Future;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.message.ListConfigResourcesRequestData;
import org.apache.kafka.common.message.ListConfigResourcesResponseData;
import org.apache.kafka.common.protocol.Errors;

/** Handles ListConfigResources. Version 0 asks only for client metrics subscriptions. */
record ListConfigResourcesHandler(ConfigAdmin admin, MetadataCache metadata)
        implements ApiHandler<ListConfigResourcesRequestData, ListConfigResourcesResponseData> {
    @Override
    public Future<ListConfigResourcesResponseData> authorize(
            ListConfigResourcesRequestData request,
            AccessContext<ListConfigResourcesRequestData, ListConfigResourcesResponseData> access) {
        if (!access.mayOnCluster(DESCRIBE_CONFIGS)) {
            return succeededFuture(
                    new ListConfigResourcesResponseData().setErrorCode(CLUSTER_AUTHORIZATION_FAILED.code()));
        }
        return access.proceed(request)
                .map(response -> response.setConfigResources(filtered(
                        response.configResources(),
                        resource -> switch (ConfigResource.Type.forId(resource.resourceType())) {
                            case TOPIC -> access.isVisible(TOPIC, resource.resourceName());
                            case GROUP -> access.isVisible(GROUP, resource.resourceName());
                            default -> true;
                        })));
    }

    @Override
    public Future<ListConfigResourcesResponseData> handle(
            ListConfigResourcesRequestData request, RequestContext context) {
        var response = new ListConfigResourcesResponseData();
        Set<ConfigResource.Type> types = new LinkedHashSet<>();
        request.resourceTypes().forEach(id -> types.add(ConfigResource.Type.forId(id)));
        if (types.contains(ConfigResource.Type.UNKNOWN)) {
            return succeededFuture(response.setErrorCode(Errors.UNSUPPORTED_VERSION.code()));
        }
        if (context.version() == 0) {
            types.add(ConfigResource.Type.CLIENT_METRICS);
        } else if (types.isEmpty()) {
            types.addAll(List.of(ConfigResource.Type.values()));
        }
        return admin.storedNames().map(stored -> {
            ClusterImage image = metadata.image();
            for (ConfigResource.Type type : types) {
                namesOf(type, image, stored)
                        .forEach(name -> response.configResources()
                                .add(new ListConfigResourcesResponseData.ConfigResource()
                                        .setResourceType(type.id())
                                        .setResourceName(name)));
            }
            return response;
        });
    }

    private static Stream<String> namesOf(
            ConfigResource.Type type, ClusterImage image, Map<ConfigResource.Type, List<String>> stored) {
        return switch (type) {
            case TOPIC -> image.topics().stream().map(TopicInfo::name);
            case BROKER, BROKER_LOGGER -> image.brokers().stream().map(broker -> Integer.toString(broker.id()));
            default -> stored.getOrDefault(type, List.of()).stream();
        };
    }
}
