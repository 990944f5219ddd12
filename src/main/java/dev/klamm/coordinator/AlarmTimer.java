package dev.klamm.coordinator;

import io.vertx.core.Vertx;

/** Rings a shard's {@link Alarms} from one Vert.x timer. */
final class AlarmTimer {
    private static final long UNSET = Long.MAX_VALUE;

    private final Vertx vertx;
    private final Alarms alarms = new Alarms(this::wakeBy);
    private long timerId = -1;
    private long wakesAtMs = UNSET;
    private boolean stopped;

    AlarmTimer(Vertx vertx) {
        this.vertx = vertx;
    }

    Alarms alarms() {
        return alarms;
    }

    void stop() {
        stopped = true;
        vertx.cancelTimer(timerId);
    }

    /** A deadline that moves further off, as with each heartbeat, leaves the timer alone. */
    private void wakeBy(long atMs) {
        if (stopped || atMs >= wakesAtMs) {
            return;
        }
        vertx.cancelTimer(timerId);
        wakesAtMs = atMs;
        timerId = vertx.setTimer(Math.max(1, atMs - Now.read().monotonicMs()), id -> {
            wakesAtMs = UNSET;
            alarms.ring(Now.read());
        });
    }
}
