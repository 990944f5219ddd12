package dev.klamm.controller;

import static java.util.Objects.requireNonNull;

import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Tells the brokers what the controller has stored, through a channel to each. */
final class Announcer {
    /** A broker that is slow to hear the news must not hold up an answer for long. */
    private static final long LONGEST_WAIT_FOR_BROKERS_MS = 2000;

    private final Term term;
    private final Map<Broker, BrokerChannel> channels = new LinkedHashMap<>();
    /** The brokers that clients are told about. */
    private Set<Broker> shown = Set.of();
    /** Numbers the requests to all brokers in the order in which they are built. */
    private long lastSequence;

    Announcer(Term term) {
        this.term = term;
    }

    /** Only for when the stored states allow for every registration, so that no broker leads on old credit. */
    void welcomeNewBrokers() {
        for (Broker broker : term.brokers().all()) {
            channels.computeIfAbsent(
                    broker, absent -> new BrokerChannel(term, broker, () -> shown, () -> ++lastSequence));
        }
    }

    void resendEverythingTo(int brokerId) {
        BrokerChannel channel = channels.get(term.brokers().get(brokerId));
        if (channel != null) {
            channel.noteEverything();
        }
    }

    boolean hasInformed(int brokerId) {
        BrokerChannel channel = channels.get(term.brokers().get(brokerId));
        return channel != null && channel.hasInformed();
    }

    void announce() {
        for (Broker broker : List.copyOf(channels.keySet())) {
            if (!term.brokers().contains(broker)) {
                requireNonNull(channels.remove(broker)).close();
            }
        }
        boolean brokersChanged = updateShown();
        PendingPartitions.Unsent unsent = term.pending().takeUnsent();
        channels.values().forEach(channel -> channel.note(unsent.roles(), unsent.metadata(), brokersChanged));
        channels.values().forEach(BrokerChannel::send);
    }

    /** Answers once all brokers but the suspects have heard what was announced, so that the caller finds it anywhere. */
    <R> void answerOnceHeard(Inbox.Call<?, R> call, R response) {
        List<Future<Void>> deliveries = new ArrayList<>();
        channels.forEach((broker, channel) -> {
            if (broker.state() != ReplicaState.SUSPECT) {
                deliveries.add(channel.delivered());
            }
        });
        Future.all(deliveries).onComplete(heard -> call.answer(response));
        term.loop().schedule(LONGEST_WAIT_FOR_BROKERS_MS, () -> call.answer(response));
    }

    void close() {
        channels.values().forEach(BrokerChannel::close);
        channels.clear();
    }

    /** A suspect is hidden, so that clients stop trying it, unless it leads something that they can get nowhere else. */
    private boolean updateShown() {
        Set<Broker> now = new HashSet<>();
        for (Broker broker : channels.keySet()) {
            if (broker.state() != ReplicaState.SUSPECT
                    || term.cluster().ledBy(broker.id()).findAny().isPresent()) {
                now.add(broker);
            }
        }
        if (now.equals(shown)) {
            return false;
        }
        Set<Integer> changed = new HashSet<>();
        now.stream().filter(broker -> !shown.contains(broker)).forEach(broker -> changed.add(broker.id()));
        shown.stream().filter(broker -> !now.contains(broker)).forEach(broker -> changed.add(broker.id()));
        shown = now;
        // Their lists of offline replicas have changed.
        for (Partition partition : term.cluster().partitions()) {
            if (!Collections.disjoint(changed, partition.replicas().all())) {
                term.pending().announceMetadata(partition);
            }
        }
        return true;
    }
}
