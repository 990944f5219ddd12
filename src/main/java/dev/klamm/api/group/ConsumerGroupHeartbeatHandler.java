package dev.klamm.api.group;

import static io.vertx.core.Future.succeededFuture;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;
import static org.apache.kafka.common.acl.AclOperation.READ;
import static org.apache.kafka.common.protocol.Errors.TOPIC_AUTHORIZATION_FAILED;
import static org.apache.kafka.common.resource.ResourceType.TOPIC;

import dev.klamm.api.access.AccessContext;
import dev.klamm.api.access.ApiHandler;
import dev.klamm.group.GroupCoordinator;
import dev.klamm.group.consumer.ConsumerHeartbeat;
import dev.klamm.group.consumer.TopicVisibility;
import dev.klamm.metadata.Features;
import dev.klamm.network.ClientConnection;
import dev.klamm.network.RequestContext;
import io.vertx.core.Future;
import java.util.List;
import java.util.function.Function;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.ConsumerGroupHeartbeatRequestData;
import org.apache.kafka.common.message.ConsumerGroupHeartbeatResponseData;
import org.apache.kafka.common.protocol.Errors;

/** Handles the consumer protocol (KIP-848). Rejected until finalization, since Kafka 3.9 cannot read its records. */
record ConsumerGroupHeartbeatHandler(
        GroupCoordinator coordinator, Features features, Function<ClientConnection, TopicVisibility> visibility)
        implements ApiHandler<ConsumerGroupHeartbeatRequestData, ConsumerGroupHeartbeatResponseData> {
    private static final short FIRST_WITH_CLIENT_GENERATED_MEMBER_ID = 1;

    /** A regex subscription is limited by the coordinator, to the member's {@link TopicVisibility}. */
    @Override
    public Future<ConsumerGroupHeartbeatResponseData> authorize(
            ConsumerGroupHeartbeatRequestData request,
            AccessContext<ConsumerGroupHeartbeatRequestData, ConsumerGroupHeartbeatResponseData> access) {
        Errors error = access.checkGroup(READ, request.groupId());
        List<String> topics = request.subscribedTopicNames();
        if (error == Errors.NONE
                && topics != null
                && !topics.stream().allMatch(topic -> access.may(DESCRIBE, TOPIC, topic))) {
            error = TOPIC_AUTHORIZATION_FAILED;
        }
        return access.proceedUnless(error, request, denial -> ConsumerHeartbeat.refusal(denial, denial.message()));
    }

    @Override
    public Future<ConsumerGroupHeartbeatResponseData> handle(
            ConsumerGroupHeartbeatRequestData request, RequestContext context) {
        if (!features.isFinalized()) {
            return succeededFuture(
                    ConsumerHeartbeat.refusal(
                            Errors.UNSUPPORTED_VERSION,
                            "This cluster can still go back to Kafka 3.9, which lacks this protocol. Use group.protocol=classic, or have an operator run klamm finalize."));
        }
        var heartbeat = new ConsumerHeartbeat(
                request, context.clientId(), GroupHandlers.clientHost(context), visibility.apply(context.connection()));
        if (context.version() < FIRST_WITH_CLIENT_GENERATED_MEMBER_ID
                && heartbeat.joins()
                && request.memberId().isEmpty()) {
            request.setMemberId(Uuid.randomUuid().toString());
        }
        return coordinator.heartbeat(heartbeat);
    }
}
