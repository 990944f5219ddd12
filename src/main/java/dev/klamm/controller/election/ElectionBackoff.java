package dev.klamm.controller.election;

import dev.klamm.controller.mirror.RegisteredBroker;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalLong;

/** Keeps a lasting fault, such as one bad link, from causing endless controller elections. */
public final class ElectionBackoff {
    /** How long a recent controller lets others claim the role. Enough for one to win, and harmless if none does. */
    private static final long HEAD_START_MS = 300;

    private static final int TIMEOUTS_BETWEEN_REPEATS = 10;

    private record Deposals(long brokerEpoch, RepeatLimiter limiter) {}

    private final long repeatIntervalMs;
    private final RepeatLimiter resignations;
    private final RepeatLimiter failures = new RepeatLimiter(HEAD_START_MS);
    private final Map<Integer, Deposals> deposals = new HashMap<>();
    private OptionalLong termEndedMs = OptionalLong.empty();
    private OptionalLong vacantSinceMs = OptionalLong.empty();

    public ElectionBackoff(long failureTimeoutMs) {
        this.repeatIntervalMs = TIMEOUTS_BETWEEN_REPEATS * failureTimeoutMs;
        this.resignations = new RepeatLimiter(repeatIntervalMs);
    }

    public RepeatLimiter resignations() {
        return resignations;
    }

    /** Limits how often this broker deposes that incarnation. Each restart gets a new limiter, with no wait. */
    public RepeatLimiter deposalsOf(RegisteredBroker controller) {
        return deposals.compute(
                        controller.id(),
                        (id, known) -> known != null && known.brokerEpoch() == controller.epoch()
                                ? known
                                : new Deposals(controller.epoch(), new RepeatLimiter(repeatIntervalMs)))
                .limiter();
    }

    public void onTermEnded(long nowMs) {
        termEndedMs = OptionalLong.of(nowMs);
    }

    /** A term that ends in an unexpected exception may do so each time, and each takeover reads all of ZooKeeper. */
    public void onTermFailed(long nowMs) {
        failures.record(nowMs);
    }

    public void onControllerPresent() {
        vacantSinceMs = OptionalLong.empty();
    }

    public long waitBeforeClaimMs(long nowMs) {
        return Math.max(headStartMs(nowMs), failures.remainingMs(nowMs));
    }

    /** A recent controller lets others claim the role first, so that if two keep deposing each other, a third wins. */
    private long headStartMs(long nowMs) {
        if (termEndedMs.isEmpty() || nowMs - termEndedMs.getAsLong() > repeatIntervalMs) {
            return 0;
        }
        vacantSinceMs = OptionalLong.of(vacantSinceMs.orElse(nowMs));
        return Math.max(0, vacantSinceMs.getAsLong() + HEAD_START_MS - nowMs);
    }
}
