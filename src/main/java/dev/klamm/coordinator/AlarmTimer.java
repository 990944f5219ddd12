package dev.klamm.coordinator;

import dev.klamm.loop.Loop;

/** Rings a shard's {@link Alarms} from one timer of its loop. */
final class AlarmTimer {
    private static final long UNSET = Long.MAX_VALUE;

    private final Loop loop;
    private final Alarms alarms = new Alarms(this::wakeBy);
    private Loop.Timer timer = () -> {};
    private long wakesAtMs = UNSET;
    private boolean stopped;

    AlarmTimer(Loop loop) {
        this.loop = loop;
    }

    Alarms alarms() {
        return alarms;
    }

    void stop() {
        stopped = true;
        timer.cancel();
    }

    /** A deadline that moves further off, as with each heartbeat, leaves the timer alone. */
    private void wakeBy(long atMs) {
        if (stopped || atMs >= wakesAtMs) {
            return;
        }
        timer.cancel();
        wakesAtMs = atMs;
        timer = loop.schedule(Math.max(1, atMs - loop.nowMs()), () -> {
            wakesAtMs = UNSET;
            alarms.ring(Now.on(loop));
        });
    }
}
