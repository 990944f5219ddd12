package dev.klamm.controller;

import dev.klamm.protocol.ControlledShutdown;
import java.util.List;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Controlled shutdowns: a broker gives up its roles, and hears of that once the others have taken them. */
final class Handovers {
    private static final Logger LOG = LoggerFactory.getLogger(Handovers.class);

    private final Inbox<ControlledShutdown.Request, ControlledShutdown.Response> inbox;
    private final Cluster cluster;
    private final Announcer announcer;
    private List<Inbox.Call<ControlledShutdown.Request, ControlledShutdown.Response>> current = List.of();

    Handovers(Term term, Announcer announcer) {
        this.inbox = term.inboxes().of(ControllerApi.CONTROLLED_SHUTDOWN);
        this.cluster = term.cluster();
        this.announcer = announcer;
    }

    static ControlledShutdown.Response refusal(Errors error) {
        return new ControlledShutdown.Response(error.code(), List.of());
    }

    /** Before the round decides. */
    void begin() {
        current = inbox.admit();
        for (var call : current) {
            Broker broker = senderOf(call.request());
            if (broker != null && !broker.leaving) {
                LOG.debug("Broker {} is stopping, and hands over its partitions.", broker.id());
                broker.leaving = true;
                cluster.reconsiderAll();
                announcer.resendEverythingTo(broker.id());
            }
        }
    }

    /** After the round's decisions are stored and announced. */
    void answer() {
        for (var call : current) {
            Broker broker = senderOf(call.request());
            if (broker == null) {
                boolean registered = cluster.brokers.containsKey(call.request().brokerId());
                call.answer()
                        .tryComplete(refusal(registered ? Errors.STALE_BROKER_EPOCH : Errors.BROKER_NOT_AVAILABLE));
            } else {
                var response = new ControlledShutdown.Response(Errors.NONE.code(), stillLedBy(broker));
                announcer.answerOnceHeard(call, response);
            }
        }
        inbox.release();
    }

    private @Nullable Broker senderOf(ControlledShutdown.Request request) {
        return cluster.broker(request.brokerId(), request.brokerEpoch());
    }

    /** Only those that are worth waiting for, since another replica is running and may yet catch up. */
    private List<ControlledShutdown.Partition> stillLedBy(Broker broker) {
        return cluster.partitions().stream()
                .filter(partition -> !partition.topic.deleting && partition.state.leader() == broker.id())
                .filter(partition -> partition.replicas.all().stream()
                        .map(cluster.brokers::get)
                        .anyMatch(other ->
                                other != null && other.stateOf(partition).staysInSync()))
                .map(partition -> new ControlledShutdown.Partition(partition.topic.name, partition.index))
                .toList();
    }
}
