package dev.klamm.api.admin;

import dev.klamm.admin.ConfigAdmin;
import dev.klamm.admin.ConfigEdit;
import dev.klamm.network.RequestContext;
import dev.klamm.network.RequestHandler;
import dev.klamm.protocol.Apis;
import dev.klamm.protocol.Api;
import io.vertx.core.Future;
import org.apache.kafka.common.errors.InvalidRequestException;
import org.apache.kafka.common.message.IncrementalAlterConfigsRequestData;
import org.apache.kafka.common.message.IncrementalAlterConfigsRequestData.AlterableConfig;
import org.apache.kafka.common.message.IncrementalAlterConfigsResponseData;
import org.apache.kafka.common.message.IncrementalAlterConfigsResponseData.AlterConfigsResourceResponse;

/** Answers IncrementalAlterConfigs for topics, brokers and loggers. */
final class IncrementalAlterConfigsHandler
        implements RequestHandler<IncrementalAlterConfigsRequestData, IncrementalAlterConfigsResponseData> {
    private final ConfigAdmin admin;

    IncrementalAlterConfigsHandler(ConfigAdmin admin) {
        this.admin = admin;
    }

    @Override
    public Api<IncrementalAlterConfigsRequestData, IncrementalAlterConfigsResponseData> api() {
        return Apis.INCREMENTAL_ALTER_CONFIGS;
    }

    @Override
    public Future<IncrementalAlterConfigsResponseData> handle(
            IncrementalAlterConfigsRequestData request, RequestContext context) {
        return Outcomes.of(
                        request.resources(),
                        resource -> ConfigResources.of(resource.resourceType(), resource.resourceName()),
                        resource -> admin.edit(
                                ConfigResources.toAlter(resource.resourceType(), resource.resourceName(), admin),
                                resource.configs().stream()
                                        .map(IncrementalAlterConfigsHandler::editOf)
                                        .toList(),
                                request.validateOnly()),
                        (resource, refusal) -> new AlterConfigsResourceResponse()
                                .setResourceType(resource.resourceType())
                                .setResourceName(resource.resourceName())
                                .setErrorCode(refusal.code())
                                .setErrorMessage(refusal.message()))
                .map(new IncrementalAlterConfigsResponseData()::setResponses);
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
