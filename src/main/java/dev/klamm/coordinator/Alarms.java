package dev.klamm.coordinator;

import java.util.Comparator;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.LongConsumer;

/** The deadlines of one shard, in order, so that one timer serves them all. Reads no clock. */
public final class Alarms {
    private final NavigableSet<Alarm> due = new TreeSet<>(
            Comparator.<Alarm>comparingLong(alarm -> alarm.atMs).thenComparingLong(alarm -> alarm.sequence));
    private final LongConsumer wakeBy;
    private long nextSequence;

    /** {@code wakeBy} hears the monotonic times by which {@link #ring} must be called. */
    public Alarms(LongConsumer wakeBy) {
        this.wakeBy = wakeBy;
    }

    /** A new alarm, which costs nothing until it is set. */
    public Alarm create(Consumer<Now> action) {
        return new Alarm(action);
    }

    /** Runs the actions whose time has come, the earliest first. */
    public void ring(Now now) {
        try {
            while (!due.isEmpty() && due.first().atMs <= now.monotonicMs()) {
                Alarm alarm = due.first();
                alarm.cancel();
                alarm.action.accept(now);
            }
        } finally {
            if (!due.isEmpty()) {
                wakeBy.accept(due.first().atMs);
            }
        }
    }

    public final class Alarm {
        private final Consumer<Now> action;
        private long atMs;
        private long sequence = -1;

        private Alarm(Consumer<Now> action) {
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
