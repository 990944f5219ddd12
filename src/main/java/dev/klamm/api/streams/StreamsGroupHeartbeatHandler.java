package dev.klamm.api.streams;

import static io.vertx.core.Future.succeededFuture;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;
import static org.apache.kafka.common.acl.AclOperation.READ;
import static org.apache.kafka.common.resource.ResourceType.TOPIC;

import dev.klamm.admin.TopicAdmin;
import dev.klamm.api.access.AccessContext;
import dev.klamm.api.access.ApiHandler;
import dev.klamm.api.group.GroupHandlers;
import dev.klamm.group.StreamsGroups;
import dev.klamm.group.streams.StreamsHeartbeat;
import dev.klamm.group.streams.StreamsHeartbeat.Outcome;
import dev.klamm.group.streams.StreamsTopology;
import dev.klamm.metadata.Features;
import dev.klamm.network.RequestContext;
import io.vertx.core.Future;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData;
import org.apache.kafka.common.message.StreamsGroupHeartbeatResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** Handles the Streams group protocol (KIP-1071). Rejected until finalization, since Kafka 3.9 cannot read its records. */
record StreamsGroupHeartbeatHandler(StreamsGroups groups, Features features, TopicAdmin admin)
        implements ApiHandler<StreamsGroupHeartbeatRequestData, StreamsGroupHeartbeatResponseData> {
    @Override
    public Future<StreamsGroupHeartbeatResponseData> authorize(
            StreamsGroupHeartbeatRequestData request,
            AccessContext<StreamsGroupHeartbeatRequestData, StreamsGroupHeartbeatResponseData> access) {
        Errors error = access.checkGroup(READ, request.groupId());
        if (error == Errors.NONE
                && request.topology() != null
                && !StreamsTopology.topicsOf(request.topology())
                        .allMatch(topic -> access.may(DESCRIBE, TOPIC, topic))) {
            error = Errors.TOPIC_AUTHORIZATION_FAILED;
        }
        return error == Errors.NONE
                ? serve(request, access.context(), access)
                : succeededFuture(Outcome.refusal(error, error.message()).response());
    }

    @Override
    public Future<StreamsGroupHeartbeatResponseData> handle(
            StreamsGroupHeartbeatRequestData request, RequestContext context) {
        return serve(request, context, null);
    }

    /** The response does not wait for the topics that it starts to create. {@code access} is null with ACLs off. */
    private Future<StreamsGroupHeartbeatResponseData> serve(
            StreamsGroupHeartbeatRequestData request, RequestContext context, @Nullable AccessContext<?, ?> access) {
        var heartbeat =
                new StreamsHeartbeat(request, context.version(), context.clientId(), GroupHandlers.clientHost(context));
        Outcome refusal = features.isFinalized()
                ? heartbeat.check()
                : Outcome.refusal(
                        Errors.UNSUPPORTED_VERSION,
                        "Streams groups need a finalized cluster. Use group.protocol=classic, or have an operator run klamm finalize.");
        if (refusal != null) {
            return succeededFuture(refusal.response());
        }
        return groups.heartbeat(heartbeat).map(outcome -> {
            if (!outcome.topicsToCreate().isEmpty()) {
                new StreamsTopicCreator(admin, access)
                        .create(outcome.topicsToCreate())
                        .onSuccess(failure -> groups.onTopicsCreated(request.groupId(), failure.orElse(null)));
            }
            return outcome.response();
        });
    }
}
