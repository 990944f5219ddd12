package dev.klamm.api.admin;

import static dev.klamm.api.access.ItemLists.concat;
import static dev.klamm.api.access.ItemLists.mapEach;
import static dev.klamm.api.access.ItemLists.removeRefused;
import static org.apache.kafka.common.acl.AclOperation.ALTER_CONFIGS;

import dev.klamm.admin.ConfigAdmin;
import dev.klamm.admin.ConfigEdit;
import dev.klamm.api.access.AccessContext;
import dev.klamm.api.access.AuditedHandler;
import dev.klamm.network.RequestContext;
import io.vertx.core.Future;
import java.util.List;
import org.apache.kafka.common.errors.InvalidRequestException;
import org.apache.kafka.common.message.IncrementalAlterConfigsRequestData;
import org.apache.kafka.common.message.IncrementalAlterConfigsRequestData.AlterConfigsResource;
import org.apache.kafka.common.message.IncrementalAlterConfigsRequestData.AlterableConfig;
import org.apache.kafka.common.message.IncrementalAlterConfigsResponseData;
import org.apache.kafka.common.message.IncrementalAlterConfigsResponseData.AlterConfigsResourceResponse;

/** Handles IncrementalAlterConfigs, which changes some settings of a resource and keeps the rest. */
record IncrementalAlterConfigsHandler(ConfigAdmin admin)
        implements AuditedHandler<IncrementalAlterConfigsRequestData, IncrementalAlterConfigsResponseData> {
    @Override
    public Future<IncrementalAlterConfigsResponseData> authorize(
            IncrementalAlterConfigsRequestData request,
            AccessContext<IncrementalAlterConfigsRequestData, IncrementalAlterConfigsResponseData> access) {
        var refused = removeRefused(
                request.resources(),
                resource ->
                        ConfigResources.check(access, ALTER_CONFIGS, resource.resourceType(), resource.resourceName()),
                (resource, error) -> resultOf(resource, ItemError.of(error)));
        return access.proceed(request).map(response -> response.setResponses(concat(response.responses(), refused)));
    }

    @Override
    public void audit(
            IncrementalAlterConfigsRequestData request,
            IncrementalAlterConfigsResponseData response,
            AccessContext<?, ?> access) {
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
    public Future<IncrementalAlterConfigsResponseData> handle(
            IncrementalAlterConfigsRequestData request, RequestContext context) {
        return ItemResults.of(
                        request.resources(),
                        resource -> ConfigResources.of(resource.resourceType(), resource.resourceName()),
                        resource -> admin.edit(
                                ConfigResources.toAlter(resource.resourceType(), resource.resourceName(), admin),
                                mapEach(resource.configs(), IncrementalAlterConfigsHandler::editOf),
                                request.validateOnly()),
                        IncrementalAlterConfigsHandler::resultOf)
                .map(new IncrementalAlterConfigsResponseData()::setResponses);
    }

    private static AlterConfigsResourceResponse resultOf(AlterConfigsResource resource, ItemError error) {
        return new AlterConfigsResourceResponse()
                .setResourceType(resource.resourceType())
                .setResourceName(resource.resourceName())
                .setErrorCode(error.code())
                .setErrorMessage(error.message());
    }

    private static ConfigEdit editOf(AlterableConfig entry) {
        ConfigEdit.Operation[] operations = ConfigEdit.Operation.values();
        if (entry.configOperation() < 0 || entry.configOperation() >= operations.length) {
            throw new InvalidRequestException("There is no operation " + entry.configOperation() + ".");
        }
        ConfigEdit.Operation operation = operations[entry.configOperation()];
        return operation == ConfigEdit.Operation.DELETE
                ? ConfigEdit.delete(entry.name())
                : new ConfigEdit(entry.name(), operation, ConfigResources.required(entry.name(), entry.value()));
    }
}
