package dev.klamm.controller.election;

import dev.klamm.controller.election.BrokerPinger.Contact;
import dev.klamm.controller.election.BrokerPinger.Verdict;
import dev.klamm.loop.Loop;
import dev.klamm.metadata.PingRecords;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Finds out which broker is at fault when connections between two work in one direction only.
 *
 * <p>Each ping response says for how long the responder's own pings have gone unanswered. A broker that gets such a
 * complaint pings itself at its advertised address. If that works, and most brokers do not complain, it is
 * <em>callable</em> and says so in its pings. Both sides then agree that the complaining broker's outgoing connections
 * fail. Without that flag, as from an older release, the silent broker is blamed.
 */
final class OneWayLinkDetector {
    /** A complaint must last this many ticks, since it may stem from a pause of this broker that has ended. */
    private static final int TICKS_OF_PROOF = 3;

    private final PingRecords records;
    private final Loop loop;
    private final long timeoutMs;
    /** Early enough for both sides to agree before the failure timeout. */
    private final long complaintMs;

    private final Supplier<Optional<BrokerPinger>> pingSelf;
    private Map<BrokerPinger, Integer> ticksOfProof = Map.of();
    private final Set<BrokerPinger> cannotCall = new HashSet<>();
    private @Nullable BrokerPinger self;
    private boolean callable;

    /** @param pingSelf starts to ping this broker, unless it is not registered */
    OneWayLinkDetector(PingRecords records, Loop loop, long timeoutMs, Supplier<Optional<BrokerPinger>> pingSelf) {
        this.records = records;
        this.loop = loop;
        this.timeoutMs = timeoutMs;
        this.complaintMs = timeoutMs / 3;
        this.pingSelf = pingSelf;
    }

    /** Returns whether a broker has begun or ceased to count as unable to call this one. */
    boolean onTick(Map<Integer, BrokerPinger> watched) {
        Map<Integer, Long> unansweredMs = new HashMap<>();
        watched.forEach((id, broker) -> unansweredMs.put(id, broker.unansweredMs()));
        records.setUnanswered(unansweredMs);

        List<BrokerPinger> complaining =
                watched.values().stream().filter(this::complains).toList();
        checkSelf(!complaining.isEmpty() && 2 * complaining.size() <= watched.size() + 1);
        boolean changed = cannotCall.retainAll(complaining);
        Map<BrokerPinger, Integer> ticks = new HashMap<>();
        for (BrokerPinger broker : complaining) {
            Contact last = broker.lastContact().orElseThrow();
            if (callable && isRecent(last)) {
                int count = ticksOfProof.getOrDefault(broker, 0) + 1;
                ticks.put(broker, count);
                // After a whole timeout with no response, its lease has expired.
                if (count >= TICKS_OF_PROOF && last.unansweredMs() >= timeoutMs) {
                    changed |= cannotCall.add(broker);
                }
            }
        }
        ticksOfProof = ticks;
        return changed;
    }

    /** Whether that broker's pings still arrive, which shows that its process runs. */
    boolean isPinging(int brokerId) {
        return records.isPinging(brokerId, loop.nowMs() - complaintMs);
    }

    boolean isCallable() {
        return callable;
    }

    /** Whether that broker responds, and reports that its own pings get no response. */
    boolean complains(BrokerPinger broker) {
        return broker.verdict() == Verdict.ALIVE
                && broker.lastContact().orElseThrow().unansweredMs() >= complaintMs;
    }

    boolean cannotCallThisBroker(BrokerPinger broker) {
        return cannotCall.contains(broker) && complains(broker);
    }

    /** Present if this broker's outgoing connections fail: it reaches no broker, yet this suspect is callable. */
    Optional<Integer> callableSuspect(Map<Integer, BrokerPinger> watched) {
        if (watched.values().stream().anyMatch(broker -> broker.unansweredMs() < complaintMs)) {
            return Optional.empty();
        }
        return watched.entrySet().stream()
                .filter(broker -> broker.getValue().verdict() == Verdict.SUSPECT)
                .map(Map.Entry::getKey)
                .filter(id -> records.wasCallableSince(id, loop.nowMs() - complaintMs))
                .findFirst();
    }

    private void checkSelf(boolean needed) {
        if (self != null && (!needed || self.verdict() == Verdict.SUSPECT)) {
            self.close(); // It may be pinging an earlier incarnation.
            self = null;
        }
        if (self == null && needed) {
            self = pingSelf.get().orElse(null);
        }
        callable = self != null && self.lastContact().filter(this::isRecent).isPresent();
    }

    private boolean isRecent(Contact contact) {
        return loop.nowMs() - contact.sentAtMs() <= complaintMs;
    }
}
