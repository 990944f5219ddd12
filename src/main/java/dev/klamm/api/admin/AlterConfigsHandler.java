package dev.klamm.api.admin;

import dev.klamm.admin.ConfigAdmin;
import dev.klamm.network.RequestContext;
import dev.klamm.network.RequestHandler;
import dev.klamm.protocol.Apis;
import dev.klamm.protocol.Api;
import io.vertx.core.Future;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.errors.InvalidRequestException;
import org.apache.kafka.common.message.AlterConfigsRequestData;
import org.apache.kafka.common.message.AlterConfigsRequestData.AlterConfigsResource;
import org.apache.kafka.common.message.AlterConfigsRequestData.AlterableConfig;
import org.apache.kafka.common.message.AlterConfigsResponseData;
import org.apache.kafka.common.message.AlterConfigsResponseData.AlterConfigsResourceResponse;

/** Answers AlterConfigs, which replaces all values of a topic or a broker. */
final class AlterConfigsHandler implements RequestHandler<AlterConfigsRequestData, AlterConfigsResponseData> {
    private final ConfigAdmin admin;

    AlterConfigsHandler(ConfigAdmin admin) {
        this.admin = admin;
    }

    @Override
    public Api<AlterConfigsRequestData, AlterConfigsResponseData> api() {
        return Apis.ALTER_CONFIGS;
    }

    @Override
    public Future<AlterConfigsResponseData> handle(AlterConfigsRequestData request, RequestContext context) {
        return Outcomes.of(
                        request.resources(),
                        resource -> ConfigResources.of(resource.resourceType(), resource.resourceName()),
                        resource -> admin.replace(
                                ConfigResources.toAlter(resource.resourceType(), resource.resourceName(), admin),
                                valuesOf(resource),
                                request.validateOnly()),
                        (resource, refusal) -> new AlterConfigsResourceResponse()
                                .setResourceType(resource.resourceType())
                                .setResourceName(resource.resourceName())
                                .setErrorCode(refusal.code())
                                .setErrorMessage(refusal.message()))
                .map(new AlterConfigsResponseData()::setResponses);
    }

    private static Map<String, String> valuesOf(AlterConfigsResource resource) {
        Map<String, String> values = new HashMap<>();
        for (AlterableConfig entry : resource.configs()) {
            if (values.put(entry.name(), ConfigResources.required(entry.name(), entry.value())) != null) {
                throw new InvalidRequestException("The request names " + entry.name() + " more than once.");
            }
        }
        return values;
    }
}
