package dev.klamm.coordinator;

import java.util.Comparator;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.LongConsumer;

/** The timers of one shard, sorted so that one timer of the loop drives them all. Reads no clock. */
public final class CoordinatorTimers {
    private final NavigableSet<ShardTimer> scheduled = new TreeSet<>(
            Comparator.<ShardTimer>comparingLong(timer -> timer.atMs).thenComparingLong(timer -> timer.sequence));
    private final LongConsumer wakeBy;
    private long nextSequence;

    /** {@code wakeBy} is told each monotonic time at which the owner must call {@link #runDue}, at the latest. */
    public CoordinatorTimers(LongConsumer wakeBy) {
        this.wakeBy = wakeBy;
    }

    /** A new timer, which costs nothing until it is set. */
    public ShardTimer create(Consumer<Now> action) {
        return new ShardTimer(action);
    }

    /** Runs the actions whose time has come, the earliest first. */
    public void runDue(Now now) {
        try {
            while (!scheduled.isEmpty() && scheduled.first().atMs <= now.monotonicMs()) {
                ShardTimer timer = scheduled.first();
                timer.cancel();
                timer.action.accept(now);
            }
        } finally {
            if (!scheduled.isEmpty()) {
                wakeBy.accept(scheduled.first().atMs);
            }
        }
    }

    public final class ShardTimer {
        private final Consumer<Now> action;
        private long atMs;
        private long sequence = -1;

        private ShardTimer(Consumer<Now> action) {
            this.action = action;
        }

        /** Replaces any earlier deadline. The delay is at least 1 ms, so an action may set its own timer again. */
        public void set(Now now, long delayMs) {
            cancel();
            atMs = now.monotonicMs() + Math.max(1, Math.min(delayMs, Integer.MAX_VALUE));
            sequence = nextSequence++;
            scheduled.add(this);
            wakeBy.accept(atMs);
        }

        public void cancel() {
            scheduled.remove(this);
        }
    }
}
