package dev.klamm.api.admin;

import static dev.klamm.api.access.ItemLists.concat;
import static dev.klamm.api.access.ItemLists.mapEach;
import static dev.klamm.api.access.ItemLists.removeRefused;
import static org.apache.kafka.common.acl.AclOperation.ALTER_CONFIGS;

import dev.klamm.admin.ConfigAdmin;
import dev.klamm.api.access.AccessContext;
import dev.klamm.api.access.AuditedHandler;
import dev.klamm.network.RequestContext;
import io.vertx.core.Future;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.errors.InvalidRequestException;
import org.apache.kafka.common.message.AlterConfigsRequestData;
import org.apache.kafka.common.message.AlterConfigsRequestData.AlterConfigsResource;
import org.apache.kafka.common.message.AlterConfigsResponseData;
import org.apache.kafka.common.message.AlterConfigsResponseData.AlterConfigsResourceResponse;

/** Handles AlterConfigs, which replaces all dynamic settings of a resource. */
record AlterConfigsHandler(ConfigAdmin admin)
        implements AuditedHandler<AlterConfigsRequestData, AlterConfigsResponseData> {
    @Override
    public Future<AlterConfigsResponseData> authorize(
            AlterConfigsRequestData request, AccessContext<AlterConfigsRequestData, AlterConfigsResponseData> access) {
        var refused = removeRefused(
                request.resources(),
                resource ->
                        ConfigResources.check(access, ALTER_CONFIGS, resource.resourceType(), resource.resourceName()),
                (resource, error) -> resultOf(resource, ItemError.of(error)));
        return access.proceed(request).map(response -> response.setResponses(concat(response.responses(), refused)));
    }

    @Override
    public void audit(AlterConfigsRequestData request, AlterConfigsResponseData response, AccessContext<?, ?> access) {
        if (!request.validateOnly()) {
            for (var result : response.responses()) {
                var asked = request.resources().find(result.resourceType(), result.resourceName());
                List<String> keys = asked == null ? List.of() : mapEach(asked.configs(), entry -> entry.name());
                access.auditChange(
                        result.errorCode(),
                        ConfigResources.auditSubject(result.resourceType(), result.resourceName(), keys));
            }
        }
    }

    @Override
    public Future<AlterConfigsResponseData> handle(AlterConfigsRequestData request, RequestContext context) {
        return ItemResults.of(
                        request.resources(),
                        resource -> ConfigResources.of(resource.resourceType(), resource.resourceName()),
                        resource -> admin.replace(
                                ConfigResources.toAlter(resource.resourceType(), resource.resourceName(), admin),
                                valuesOf(resource),
                                request.validateOnly()),
                        AlterConfigsHandler::resultOf)
                .map(new AlterConfigsResponseData()::setResponses);
    }

    private static AlterConfigsResourceResponse resultOf(AlterConfigsResource resource, ItemError error) {
        return new AlterConfigsResourceResponse()
                .setResourceType(resource.resourceType())
                .setResourceName(resource.resourceName())
                .setErrorCode(error.code())
                .setErrorMessage(error.message());
    }

    private static Map<String, String> valuesOf(AlterConfigsResource resource) {
        Map<String, String> values = new HashMap<>();
        for (var entry : resource.configs()) {
            if (values.put(entry.name(), ConfigResources.required(entry.name(), entry.value())) != null) {
                throw new InvalidRequestException("The request names " + entry.name() + " more than once.");
            }
        }
        return values;
    }
}
