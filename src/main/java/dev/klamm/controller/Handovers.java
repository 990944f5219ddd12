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
    private final Term term;
    private final Announcer announcer;
    private List<Inbox.Call<ControlledShutdown.Request, ControlledShutdown.Response>> current = List.of();

    Handovers(Term term, Announcer announcer, Inbox<ControlledShutdown.Request, ControlledShutdown.Response> inbox) {
        this.inbox = inbox;
        this.term = term;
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
            if (broker != null && !broker.isLeaving()) {
                LOG.debug("Broker {} is stopping, and hands over its partitions.", broker.id());
                broker.onControlledShutdown();
                term.pending().reconsiderAll();
                announcer.resendEverythingTo(broker.id());
            }
        }
    }

    /** After the round's decisions are stored and announced. */
    void answer() {
        for (var call : current) {
            Broker broker = senderOf(call.request());
            if (broker == null) {
                boolean registered = term.brokers().get(call.request().brokerId()) != null;
                call.answer(refusal(registered ? Errors.STALE_BROKER_EPOCH : Errors.BROKER_NOT_AVAILABLE));
            } else {
                var response = new ControlledShutdown.Response(Errors.NONE.code(), stillLedBy(broker));
                announcer.answerOnceHeard(call, response);
            }
        }
        inbox.release();
    }

    private @Nullable Broker senderOf(ControlledShutdown.Request request) {
        return term.brokers().get(request.brokerId(), request.brokerEpoch());
    }

    /** Only those that are worth waiting for, since another replica is running and may yet catch up. */
    private List<ControlledShutdown.Partition> stillLedBy(Broker broker) {
        return term.cluster()
                .ledBy(broker.id())
                .filter(term.brokers()::hasRunningReplica)
                .map(partition ->
                        new ControlledShutdown.Partition(partition.topic().name(), partition.index()))
                .toList();
    }
}
