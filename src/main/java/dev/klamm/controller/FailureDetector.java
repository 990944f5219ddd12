package dev.klamm.controller;

import dev.klamm.controller.Liveness.Contact;
import dev.klamm.controller.Liveness.Verdict;
import dev.klamm.loop.Loop;
import dev.klamm.metadata.BrokerIdentity;
import dev.klamm.metadata.Endpoint;
import dev.klamm.peer.Peer;
import dev.klamm.protocol.Ping;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.function.Supplier;

/**
 * The brokers that this one pings: all others while it is the controller, and otherwise the controller. It outlives
 * terms, so a new controller already knows that the last one is dead.
 */
final class FailureDetector {
    private final int ownId;
    private final Function<Endpoint, Peer> dial;
    private final Loop loop;
    private final long timeoutMs;
    private final IntConsumer onVerdict;
    private final Map<Integer, Liveness> watched = new TreeMap<>();
    private final OneWayLinks links;

    FailureDetector(
            BrokerIdentity self,
            Supplier<Optional<Registration>> ownRegistration,
            Function<Endpoint, Peer> dial,
            Loop loop,
            long timeoutMs,
            IntConsumer onVerdict) {
        this.ownId = self.id();
        this.links = new OneWayLinks(
                self.pings(), loop, timeoutMs, () -> ownRegistration.get().map(this::pingSelf));
        this.dial = dial;
        this.loop = loop;
        this.timeoutMs = timeoutMs;
        this.onVerdict = onVerdict;
    }

    void watchOnly(List<Registration> brokers) {
        watchOnly(brokers, 0);
    }

    /** A controller that is new to this broker gets time for its first ping, before a refusal counts against it. */
    void watchOnlyController(Registration controller) {
        watchOnly(List.of(controller), timeoutMs / 3);
    }

    private void watchOnly(List<Registration> brokers, long firstPingMs) {
        long firstPingDueMs = loop.nowMs() + firstPingMs;
        Map<Integer, Liveness> before = new TreeMap<>(watched);
        List<Liveness> added = new ArrayList<>();
        watched.clear();
        for (Registration broker : brokers) {
            Liveness known = before.get(broker.id());
            if (known != null && known.brokerEpoch() == broker.epoch()) {
                watched.put(broker.id(), known);
                before.remove(broker.id());
            } else if (broker.id() != ownId) {
                Liveness liveness = livenessOf(
                        broker, () -> mayBeRunning(broker.id(), firstPingDueMs), () -> onVerdict.accept(broker.id()));
                watched.put(broker.id(), liveness);
                added.add(liveness);
            }
        }
        before.values().forEach(Liveness::close);
        added.forEach(Liveness::start);
    }

    Verdict verdictOn(int brokerId) {
        if (brokerId == ownId) {
            return Verdict.ALIVE;
        }
        Liveness broker = watched.get(brokerId);
        if (broker == null) {
            return Verdict.UNKNOWN;
        }
        return links.cannotCallThisBroker(broker) ? Verdict.ONE_WAY : broker.verdict();
    }

    /** Returns whether a verdict has changed to or from {@link Verdict#ONE_WAY}, which no listener hears. */
    boolean onTick() {
        return links.onTick(watched);
    }

    /** Present if this broker cannot call out: it reaches nobody, and this one of its suspects is known to be well. */
    Optional<Integer> callableSuspect() {
        return links.callableSuspect(watched);
    }

    Optional<Contact> lastContactWith(int brokerId) {
        return Optional.ofNullable(watched.get(brokerId)).flatMap(Liveness::lastContact);
    }

    /** Every watched broker has answered a ping that was sent at this time or later. Empty if one has answered none. */
    OptionalLong lastContactWithAllMs() {
        long oldestMs = loop.nowMs();
        for (Liveness broker : watched.values()) {
            Optional<Contact> contact = broker.lastContact();
            if (contact.isEmpty()) {
                return OptionalLong.empty();
            }
            oldestMs = Math.min(oldestMs, contact.get().sentAtMs());
        }
        return OptionalLong.of(oldestMs);
    }

    /** For each broker that is alive and has no trouble calling this one, the time before which its silence cannot make it a suspect. */
    Map<Integer, Long> earliestTimeoutsAtMs() {
        Map<Integer, Long> times = new TreeMap<>();
        watched.forEach((id, broker) -> {
            if (broker.verdict() == Verdict.ALIVE && !links.complains(broker)) {
                times.put(id, broker.earliestTimeoutAtMs());
            }
        });
        return times;
    }

    /** Whether more than half of all brokers, this one included, are suspects. */
    boolean suspectsMost() {
        return 2 * count(Verdict.SUSPECT) > watched.size() + 1;
    }

    boolean hasAllVerdicts() {
        return count(Verdict.UNKNOWN) == 0;
    }

    private boolean mayBeRunning(int brokerId, long firstPingDueMs) {
        return links.isPinging(brokerId) || (lastContactWith(brokerId).isEmpty() && loop.nowMs() < firstPingDueMs);
    }

    private Liveness livenessOf(Registration broker, BooleanSupplier mayBeRunning, Runnable onChange) {
        return new Liveness(
                broker,
                () -> Ping.from(ownId, broker.epoch(), links.isCallable()),
                mayBeRunning,
                dial.apply(broker.endpoint()),
                loop,
                timeoutMs,
                onChange);
    }

    private Liveness pingSelf(Registration own) {
        Liveness liveness = livenessOf(own, () -> false, () -> {});
        liveness.start();
        return liveness;
    }

    private long count(Verdict verdict) {
        return watched.values().stream()
                .filter(broker -> broker.verdict() == verdict)
                .count();
    }
}
