package dev.klamm.api.group;

import dev.klamm.group.GroupCoordinator;
import dev.klamm.group.consumer.Heartbeat;
import dev.klamm.group.consumer.Sight;
import dev.klamm.metadata.Features;
import dev.klamm.network.ClientConnection;
import dev.klamm.network.RequestContext;
import dev.klamm.network.RequestHandler;
import dev.klamm.protocol.Api;
import dev.klamm.protocol.Apis;
import io.vertx.core.Future;
import java.util.function.Function;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.ConsumerGroupHeartbeatRequestData;
import org.apache.kafka.common.message.ConsumerGroupHeartbeatResponseData;
import org.apache.kafka.common.protocol.Errors;

/** The only way in to groups that the coordinator assigns. It stays shut while Kafka 3.9 may have to read our records. */
record ConsumerGroupHeartbeatHandler(
        GroupCoordinator coordinator, Features features, Function<ClientConnection, Sight> sights)
        implements RequestHandler<ConsumerGroupHeartbeatRequestData, ConsumerGroupHeartbeatResponseData> {
    private static final short FIRST_WITH_OWN_MEMBER_ID = 1;

    @Override
    public Api<ConsumerGroupHeartbeatRequestData, ConsumerGroupHeartbeatResponseData> api() {
        return Apis.CONSUMER_GROUP_HEARTBEAT;
    }

    @Override
    public Future<ConsumerGroupHeartbeatResponseData> handle(
            ConsumerGroupHeartbeatRequestData request, RequestContext context) {
        if (!features.isFinalized()) {
            return Future.succeededFuture(
                    Heartbeat.refusal(
                            Errors.UNSUPPORTED_VERSION,
                            "This cluster can still go back to Kafka 3.9, which lacks this protocol. Use group.protocol=classic, or have an operator run klamm finalize."));
        }
        var heartbeat = new Heartbeat(
                request, context.clientId(), GroupHandlers.clientHost(context), sights.apply(context.connection()));
        if (context.version() < FIRST_WITH_OWN_MEMBER_ID
                && heartbeat.joins()
                && request.memberId().isEmpty()) {
            request.setMemberId(Uuid.randomUuid().toString());
        }
        return coordinator.heartbeat(heartbeat);
    }
}
