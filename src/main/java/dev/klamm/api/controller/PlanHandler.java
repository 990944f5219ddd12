package dev.klamm.api.controller;

import static org.apache.kafka.common.acl.AclOperation.ALTER;
import static org.apache.kafka.common.acl.AclOperation.ALTER_CONFIGS;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;
import static org.apache.kafka.common.resource.ResourceType.TOPIC;

import dev.klamm.api.access.AccessContext;
import dev.klamm.api.access.AuditedHandler;
import dev.klamm.api.access.HandlerRegistry;
import dev.klamm.api.access.ItemLists;
import dev.klamm.controller.ControllerApi;
import dev.klamm.controller.ControllerVerticle;
import dev.klamm.network.RequestContext;
import dev.klamm.protocol.Apis;
import dev.klamm.protocol.Plans;
import dev.klamm.protocol.Plans.Response;
import io.vertx.core.Future;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.protocol.Errors;

/**
 * Passes one of the {@link Plans} requests to the controller. Each needs the rights that doing the same with Kafka's
 * requests would: the controller sets throttles and cordons for the caller.
 *
 * @param throttledTopics those whose settings the request changes
 * @param subjects what it changes, for the audit log
 */
record PlanHandler<Q>(
        ControllerVerticle controller,
        ControllerApi<Q, Response> type,
        List<AclOperation> onCluster,
        Function<Q, Stream<String>> throttledTopics,
        Function<Q, Stream<String>> subjects)
        implements AuditedHandler<Q, Response> {
    static void register(HandlerRegistry registry, ControllerVerticle controller) {
        registry.add(
                Apis.DESCRIBE_PLAN,
                new PlanHandler<>(
                        controller,
                        ControllerApi.DESCRIBE_PLAN,
                        List.of(DESCRIBE),
                        request -> Stream.empty(),
                        request -> Stream.empty()));
        registry.add(
                Apis.START_PLAN,
                new PlanHandler<>(
                        controller,
                        ControllerApi.START_PLAN,
                        List.of(ALTER, ALTER_CONFIGS),
                        request -> request.moves().stream().map(Plans.Move::topic),
                        PlanHandler::subjectsOf));
        registry.add(
                Apis.ALTER_PLAN,
                new PlanHandler<>(
                        controller,
                        ControllerApi.ALTER_PLAN,
                        List.of(ALTER, ALTER_CONFIGS),
                        request -> Stream.empty(),
                        request -> Stream.of(
                                request.cancel() ? "Plan:cancel" : "Plan:throttle=" + request.bytesPerSecond())));
        registry.add(
                Apis.ALTER_CORDON,
                new PlanHandler<>(
                        controller,
                        ControllerApi.ALTER_CORDON,
                        List.of(ALTER_CONFIGS),
                        request -> Stream.empty(),
                        request -> Stream.of(subjectOf(request))));
    }

    @Override
    public Future<Response> authorize(Q request, AccessContext<Q, Response> access) {
        for (AclOperation operation : onCluster) {
            if (!access.mayOnCluster(operation)) {
                return denied(Errors.CLUSTER_AUTHORIZATION_FAILED, operation, "the cluster");
            }
        }
        for (String topic : throttledTopics.apply(request).distinct().toList()) {
            if (!access.may(ALTER_CONFIGS, TOPIC, topic)) {
                return denied(Errors.TOPIC_AUTHORIZATION_FAILED, ALTER_CONFIGS, "each topic that is moved");
            }
        }
        return access.proceed(request).map(response -> {
            if (!access.rights().allowOnCluster(DESCRIBE)) {
                return Response.refusal(Errors.forCode(response.errorCode()), response.cause());
            }
            List<Plans.Partition> visible = ItemLists.filtered(
                    response.progress().diverted(), partition -> access.isVisible(TOPIC, partition.topic()));
            return new Response(
                    response.errorCode(),
                    response.cause(),
                    response.status(),
                    response.progress().withDiverted(visible),
                    response.cordons());
        });
    }

    @Override
    public void audit(Q request, Response response, AccessContext<?, ?> access) {
        subjects.apply(request).forEach(subject -> access.auditChange(response.errorCode(), subject));
    }

    @Override
    public Future<Response> handle(Q request, RequestContext context) {
        return controller.handle(type, request);
    }

    private static Stream<String> subjectsOf(Plans.Start request) {
        return Stream.of(
                        Stream.of("Plan:start"),
                        request.cordon().stream().map(id -> subjectOf(new Plans.AlterCordon(id, null, true))),
                        request.moves().stream().map(move -> "Partition:" + move.id()))
                .flatMap(Function.identity());
    }

    private static String subjectOf(Plans.AlterCordon request) {
        return "Cordon:" + (request.cordoned() ? "+" : "-") + request.broker()
                + (request.directory() == null ? "" : ":" + request.directory());
    }

    private static Future<Response> denied(Errors error, AclOperation operation, String resource) {
        return Future.succeededFuture(Response.refusal(error, "This needs " + operation + " on " + resource + "."));
    }
}
