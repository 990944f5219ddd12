package dev.klamm.coordinator;

import java.util.Comparator;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.LongConsumer;

/** The deadlines of one shard, in order, so that one timer serves them all. Reads no clock. */
public final class CoordinatorTimers {
    private final NavigableSet<ShardTimer> due =
            new TreeSet<>(Comparator.<ShardTimer>comparingLong(shardTimer -> shardTimer.atMs)
                    .thenComparingLong(shardTimer -> shardTimer.sequence));
    private final LongConsumer wakeBy;
    private long nextSequence;

    /** {@code wakeBy} hears the monotonic times by which {@link #runDue} must be called. */
    public CoordinatorTimers(LongConsumer wakeBy) {
        this.wakeBy = wakeBy;
    }

    /** A new alarm, which costs nothing until it is set. */
    public ShardTimer create(Consumer<Now> action) {
        return new ShardTimer(action);
    }

    /** Runs the actions whose time has come, the earliest first. */
    public void runDue(Now now) {
        try {
            while (!due.isEmpty() && due.first().atMs <= now.monotonicMs()) {
                ShardTimer shardTimer = due.first();
                shardTimer.cancel();
                shardTimer.action.accept(now);
            }
        } finally {
            if (!due.isEmpty()) {
                wakeBy.accept(due.first().atMs);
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

        /** Replaces any earlier setting. It never rings at once, so an action may set its own alarm again. */
        public void set(Now now, long delayMs) {
            cancel();
            atMs = now.monotonicMs() + Math.max(1, Math.min(delayMs, Integer.MAX_VALUE));
            sequence = nextSequence++;
            due.add(this);
            wakeBy.accept(atMs);
        }

        public void cancel() {
            due.remove(this);
        }
    }
}
