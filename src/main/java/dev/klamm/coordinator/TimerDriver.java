package dev.klamm.coordinator;

import dev.klamm.loop.Loop;

/** Fires a shard's {@link CoordinatorTimers} from one timer of its loop. */
final class TimerDriver {
    private static final long UNSET = Long.MAX_VALUE;

    private final Loop loop;
    private final CoordinatorTimers timers = new CoordinatorTimers(this::wakeBy);
    private Loop.Timer timer = () -> {};
    private long wakesAtMs = UNSET;
    private boolean stopped;

    TimerDriver(Loop loop) {
        this.loop = loop;
    }

    CoordinatorTimers timers() {
        return timers;
    }

    void stop() {
        stopped = true;
        timer.cancel();
    }

    /** A deadline that moves later, as with each heartbeat, does not reschedule the loop's timer. */
    private void wakeBy(long atMs) {
        if (stopped || atMs >= wakesAtMs) {
            return;
        }
        timer.cancel();
        wakesAtMs = atMs;
        timer = loop.schedule(Math.max(1, atMs - loop.nowMs()), () -> {
            wakesAtMs = UNSET;
            timers.runDue(Now.on(loop));
        });
    }
}
