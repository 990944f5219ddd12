package dev.klamm.api.access;

import static dev.klamm.api.access.Pieces.joined;
import static dev.klamm.api.access.Pieces.takeOut;
import static io.vertx.core.Future.succeededFuture;
import static org.apache.kafka.common.acl.AclOperation.ALTER_CONFIGS;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE_CONFIGS;
import static org.apache.kafka.common.protocol.Errors.CLUSTER_AUTHORIZATION_FAILED;
import static org.apache.kafka.common.resource.ResourceType.GROUP;
import static org.apache.kafka.common.resource.ResourceType.TOPIC;

import dev.klamm.protocol.Apis;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.message.AlterConfigsResponseData;
import org.apache.kafka.common.message.DescribeConfigsResponseData.DescribeConfigsResult;
import org.apache.kafka.common.message.IncrementalAlterConfigsResponseData;
import org.apache.kafka.common.message.ListConfigResourcesResponseData;
import org.apache.kafka.common.protocol.Errors;

/** The requests about settings. Those of a topic or a group are its own, and all others are the cluster's. */
final class ConfigGuards {
    private ConfigGuards() {}

    static void declare(Guards guards) {
        guards.add(Apis.DESCRIBE_CONFIGS, (request, visit) -> {
            var refused = takeOut(
                    request.resources(),
                    resource -> objection(visit, DESCRIBE_CONFIGS, resource.resourceType(), resource.resourceName()),
                    (resource, error) -> new DescribeConfigsResult()
                            .setResourceType(resource.resourceType())
                            .setResourceName(resource.resourceName())
                            .setErrorCode(error.code())
                            .setErrorMessage(error.message()));
            return visit.pass(request).map(response -> response.setResults(joined(response.results(), refused)));
        });
        guards.add(Apis.ALTER_CONFIGS, (request, visit) -> {
            var refused = takeOut(
                    request.resources(),
                    resource -> objection(visit, ALTER_CONFIGS, resource.resourceType(), resource.resourceName()),
                    (resource, error) -> new AlterConfigsResponseData.AlterConfigsResourceResponse()
                            .setResourceType(resource.resourceType())
                            .setResourceName(resource.resourceName())
                            .setErrorCode(error.code())
                            .setErrorMessage(error.message()));
            return visit.pass(request).map(response -> response.setResponses(joined(response.responses(), refused)));
        });
        guards.add(Apis.INCREMENTAL_ALTER_CONFIGS, (request, visit) -> {
            var refused = takeOut(
                    request.resources(),
                    resource -> objection(visit, ALTER_CONFIGS, resource.resourceType(), resource.resourceName()),
                    (resource, error) -> new IncrementalAlterConfigsResponseData.AlterConfigsResourceResponse()
                            .setResourceType(resource.resourceType())
                            .setResourceName(resource.resourceName())
                            .setErrorCode(error.code())
                            .setErrorMessage(error.message()));
            return visit.pass(request).map(response -> response.setResponses(joined(response.responses(), refused)));
        });
        guards.add(
                Apis.LIST_CONFIG_RESOURCES,
                (request, visit) -> !visit.mayOnCluster(DESCRIBE_CONFIGS)
                        ? succeededFuture(
                                new ListConfigResourcesResponseData().setErrorCode(CLUSTER_AUTHORIZATION_FAILED.code()))
                        : visit.pass(request)
                                .map(response -> response.setConfigResources(Pieces.only(
                                        response.configResources(),
                                        resource -> resource.resourceType() != ConfigResource.Type.TOPIC.id()
                                                || visit.sees(TOPIC, resource.resourceName())))));
    }

    private static Errors objection(Visit<?, ?> visit, AclOperation operation, byte type, String name) {
        return switch (ConfigResource.Type.forId(type)) {
            case TOPIC -> visit.objection(operation, name);
            case GROUP -> GroupGuards.objection(visit, operation, name);
            default -> visit.mayOnCluster(operation) ? Errors.NONE : CLUSTER_AUTHORIZATION_FAILED;
        };
    }
}
