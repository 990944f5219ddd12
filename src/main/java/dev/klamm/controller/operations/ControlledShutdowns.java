package dev.klamm.controller.operations;

import dev.klamm.controller.channel.ControllerChannelManager;
import dev.klamm.controller.term.ControllerContext;
import dev.klamm.controller.term.LiveBroker;
import dev.klamm.controller.term.RequestInbox;
import dev.klamm.protocol.ControlledShutdown;
import java.util.List;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Handles ControlledShutdown: moves the broker's roles to others, and responds once they have been told. */
public final class ControlledShutdowns {
    private static final Logger LOG = LoggerFactory.getLogger(ControlledShutdowns.class);

    private final RequestInbox<ControlledShutdown.Request, ControlledShutdown.Response> inbox;
    private final ControllerContext context;
    private final ControllerChannelManager channels;
    private List<RequestInbox.Call<ControlledShutdown.Request, ControlledShutdown.Response>> current = List.of();

    public ControlledShutdowns(
            ControllerContext context,
            ControllerChannelManager channels,
            RequestInbox<ControlledShutdown.Request, ControlledShutdown.Response> inbox) {
        this.inbox = inbox;
        this.context = context;
        this.channels = channels;
    }

    public static ControlledShutdown.Response refusal(Errors error) {
        return new ControlledShutdown.Response(error.code(), List.of());
    }

    /** Called before the round decides. */
    public void begin() {
        current = inbox.admit();
        for (var call : current) {
            LiveBroker broker = senderOf(call.request());
            if (broker != null && !broker.isShuttingDown()) {
                LOG.debug("Broker {} is stopping, and hands over its partitions.", broker.id());
                broker.onControlledShutdown();
                context.pending().reconsiderAll();
                channels.sendFullUpdateTo(broker.id());
            }
        }
    }

    /** Called after the round's decisions are stored and announced. */
    public void respond() {
        for (var call : current) {
            LiveBroker broker = senderOf(call.request());
            if (broker == null) {
                boolean registered = context.brokers().get(call.request().brokerId()) != null;
                call.respond(refusal(registered ? Errors.STALE_BROKER_EPOCH : Errors.BROKER_NOT_AVAILABLE));
            } else {
                var response = new ControlledShutdown.Response(Errors.NONE.code(), stillLedBy(broker));
                channels.respondOnceDelivered(call, response);
            }
        }
        inbox.release();
    }

    private @Nullable LiveBroker senderOf(ControlledShutdown.Request request) {
        return context.brokers().get(request.brokerId(), request.brokerEpoch());
    }

    /** Only the partitions worth waiting for, because another replica is running and may yet catch up. */
    private List<ControlledShutdown.Partition> stillLedBy(LiveBroker broker) {
        return context.mirror()
                .ledBy(broker.id())
                .filter(context.brokers()::hasRunningReplica)
                .map(partition ->
                        new ControlledShutdown.Partition(partition.topic().name(), partition.index()))
                .toList();
    }
}
