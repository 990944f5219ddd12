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
    private static final int MIN_COMPLAINT_TICKS = 3;

    private final PingRecords records;
    private final Loop loop;
    private final long timeoutMs;
    /** Pings unanswered for this long are a complaint. Short enough for both sides to agree before the timeout. */
    private final long complaintThresholdMs;

    private final Supplier<Optional<BrokerPinger>> pingSelf;
    private Map<BrokerPinger, Integer> complaintTicks = Map.of();
    private final Set<BrokerPinger> unableToCallUs = new HashSet<>();
    private @Nullable BrokerPinger selfPinger;
    private boolean callable;

    /** @param pingSelf starts to ping this broker, unless it is not registered */
    OneWayLinkDetector(PingRecords records, Loop loop, long timeoutMs, Supplier<Optional<BrokerPinger>> pingSelf) {
        this.records = records;
        this.loop = loop;
        this.timeoutMs = timeoutMs;
        this.complaintThresholdMs = timeoutMs / 3;
        this.pingSelf = pingSelf;
    }

    /** Returns whether a broker has begun or ceased to count as unable to call this one. */
    boolean onTick(Map<Integer, BrokerPinger> watched) {
        Map<Integer, Long> unansweredMs = new HashMap<>();
        watched.forEach((id, broker) -> unansweredMs.put(id, broker.unansweredMs()));
        records.setUnanswered(unansweredMs);

        List<BrokerPinger> complaining =
                watched.values().stream().filter(this::complains).toList();
        updateCallable(!complaining.isEmpty() && 2 * complaining.size() <= watched.size() + 1);
        boolean changed = unableToCallUs.retainAll(complaining);
        Map<BrokerPinger, Integer> ticks = new HashMap<>();
        for (BrokerPinger broker : complaining) {
            Contact last = broker.lastContact().orElseThrow();
            if (callable && isRecent(last)) {
                int count = complaintTicks.getOrDefault(broker, 0) + 1;
                ticks.put(broker, count);
                // After a whole timeout with no response, its lease has expired.
                if (count >= MIN_COMPLAINT_TICKS && last.unansweredMs() >= timeoutMs) {
                    changed |= unableToCallUs.add(broker);
                }
            }
        }
        complaintTicks = ticks;
        return changed;
    }

    /** Whether that broker's pings still arrive, which shows that its process runs. */
    boolean isPinging(int brokerId) {
        return records.isPinging(brokerId, loop.nowMs() - complaintThresholdMs);
    }

    boolean isCallable() {
        return callable;
    }

    /** Whether that broker responds, and reports that its own pings get no response. */
    boolean complains(BrokerPinger broker) {
        return broker.verdict() == Verdict.ALIVE
                && broker.lastContact().orElseThrow().unansweredMs() >= complaintThresholdMs;
    }

    boolean cannotCallThisBroker(BrokerPinger broker) {
        return unableToCallUs.contains(broker) && complains(broker);
    }

    /** If this broker reaches no other, a suspect that says it is callable. The fault is then with this broker. */
    Optional<Integer> callableSuspect(Map<Integer, BrokerPinger> watched) {
        if (watched.values().stream().anyMatch(broker -> broker.unansweredMs() < complaintThresholdMs)) {
            return Optional.empty();
        }
        return watched.entrySet().stream()
                .filter(broker -> broker.getValue().verdict() == Verdict.SUSPECT)
                .map(Map.Entry::getKey)
                .filter(id -> records.wasCallableSince(id, loop.nowMs() - complaintThresholdMs))
                .findFirst();
    }

    private void updateCallable(boolean needed) {
        if (selfPinger != null && (!needed || selfPinger.verdict() == Verdict.SUSPECT)) {
            selfPinger.close(); // It may be pinging an earlier incarnation.
            selfPinger = null;
        }
        if (selfPinger == null && needed) {
            selfPinger = pingSelf.get().orElse(null);
        }
        callable = selfPinger != null
                && selfPinger.lastContact().filter(this::isRecent).isPresent();
    }

    private boolean isRecent(Contact contact) {
        return loop.nowMs() - contact.sentAtMs() <= complaintThresholdMs;
    }
}
