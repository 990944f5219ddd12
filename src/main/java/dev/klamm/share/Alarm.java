package dev.klamm.share;

import dev.klamm.loop.Loop;
import org.jspecify.annotations.Nullable;

/** A timer that is only ever moved forward, so that a deadline which each request puts off costs no timer each time. */
final class Alarm {
    private final Loop loop;
    private final Runnable task;
    private Loop.@Nullable Timer timer;
    private long dueMs = Long.MAX_VALUE;

    /** The task may run before it has anything to do, and then sets the alarm again. */
    Alarm(Loop loop, Runnable task) {
        this.loop = loop;
        this.task = task;
    }

    void ringBy(long timeMs) {
        if (timeMs < dueMs) {
            cancel();
            dueMs = timeMs;
            timer = loop.schedule(Math.max(1, timeMs - loop.nowMs()), () -> {
                timer = null;
                dueMs = Long.MAX_VALUE;
                task.run();
            });
        }
    }

    void cancel() {
        if (timer != null) {
            timer.cancel();
        }
        timer = null;
        dueMs = Long.MAX_VALUE;
    }
}
