package dev.klamm.controller;

import java.util.HashMap;
import java.util.Map;
import java.util.OptionalLong;

/** Keeps a lasting fault, such as one bad link, from keeping the cluster electing. */
final class Restraint {
    /** Long enough for any other broker to win, and short enough not to matter if none does. */
    private static final long HEAD_START_MS = 300;

    private static final int TIMEOUTS_BETWEEN_REPEATS = 10;

    private record Deposals(long brokerEpoch, Damping damping) {}

    private final long repeatMs;
    private final Damping resignations;
    private final Damping failures = new Damping(HEAD_START_MS);
    private final Map<Integer, Deposals> deposals = new HashMap<>();
    private OptionalLong officeLostMs = OptionalLong.empty();
    private OptionalLong vacantSinceMs = OptionalLong.empty();

    Restraint(long failureTimeoutMs) {
        this.repeatMs = TIMEOUTS_BETWEEN_REPEATS * failureTimeoutMs;
        this.resignations = new Damping(repeatMs);
    }

    Damping resignations() {
        return resignations;
    }

    /** Each life of a broker has its own, so that one real failure after another is met at full speed. */
    Damping deposalsOf(Registration controller) {
        return deposals.compute(
                        controller.id(),
                        (id, known) -> known != null && known.brokerEpoch() == controller.epoch()
                                ? known
                                : new Deposals(controller.epoch(), new Damping(repeatMs)))
                .damping();
    }

    void onOfficeLost(long nowMs) {
        officeLostMs = OptionalLong.of(nowMs);
    }

    /** A term that ends in an unexpected exception may do so each time, and each takeover reads all of ZooKeeper. */
    void onTermFailed(long nowMs) {
        failures.record(nowMs);
    }

    void onOfficeHeld() {
        vacantSinceMs = OptionalLong.empty();
    }

    long waitBeforeStandingMs(long nowMs) {
        return Math.max(headStartMs(nowMs), failures.remainingMs(nowMs));
    }

    /** A broker that was lately the controller lets others go first: of two that depose each other, a third wins. */
    private long headStartMs(long nowMs) {
        if (officeLostMs.isEmpty() || nowMs - officeLostMs.getAsLong() > repeatMs) {
            return 0;
        }
        vacantSinceMs = OptionalLong.of(vacantSinceMs.orElse(nowMs));
        return Math.max(0, vacantSinceMs.getAsLong() + HEAD_START_MS - nowMs);
    }
}
