package dev.klamm.loop;

import dev.klamm.loop.Watchdog.Task;
import io.netty.util.concurrent.FastThreadLocal;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Tells the {@link Watchdog} whether an event loop makes progress, by keeping one probe task in its queue. A loop that
 * works through a long queue is busy and not stuck, so the tasks that it finishes meanwhile count as progress.
 */
public final class LoopProbe {
    private static final FastThreadLocal<AtomicLong> FINISHED_TASKS = new FastThreadLocal<>() {
        @Override
        protected AtomicLong initialValue() {
            return new AtomicLong();
        }
    };

    private final Executor loop;
    private long sent;
    private volatile long completed;
    private volatile @Nullable Thread thread;
    private volatile AtomicLong finishedTasks = new AtomicLong();

    public LoopProbe(Executor loop) {
        this.loop = loop;
        // At once, since a stuck loop cannot tell its thread, and closing its connections needs that.
        loop.execute(() -> thread = Thread.currentThread());
    }

    /** Counts progress for the calling event loop. Each count has one writer, so it needs no atomic increment. */
    public static void onTaskFinished() {
        AtomicLong count = FINISHED_TASKS.get();
        count.setOpaque(count.getPlain() + 1);
    }

    /** Returns the pending probe, after submitting a new one if the last has run. Called on the watchdog's thread. */
    public List<Task> tasks() {
        if (completed == sent) {
            long number = ++sent;
            loop.execute(() -> {
                thread = Thread.currentThread();
                finishedTasks = FINISHED_TASKS.get();
                completed = number;
            });
        }
        return List.of(new Task(sent, finishedTasks.getOpaque(), thread));
    }
}
