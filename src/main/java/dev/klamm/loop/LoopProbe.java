package dev.klamm.loop;

import dev.klamm.loop.Watchdog.Task;
import io.netty.util.concurrent.FastThreadLocal;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Shows the {@link Watchdog} whether a loop turns, by keeping one empty task in the loop's queue. A loop that works through
 * a long queue is busy and not stuck, so the tasks that it finishes meanwhile count as progress.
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
    private volatile long answered;
    private volatile @Nullable Thread thread;
    private volatile AtomicLong finishedTasks = new AtomicLong();

    public LoopProbe(Executor loop) {
        this.loop = loop;
    }

    /** For the loop's own thread, which is the only one that writes its count. */
    public static void onTaskFinished() {
        AtomicLong count = FINISHED_TASKS.get();
        count.setOpaque(count.getPlain() + 1);
    }

    /** The task that the loop has yet to run. For the watchdog's thread. */
    public List<Task> tasks() {
        if (answered == sent) {
            long number = ++sent;
            loop.execute(() -> {
                thread = Thread.currentThread();
                finishedTasks = FINISHED_TASKS.get();
                answered = number;
            });
        }
        return List.of(new Task(sent, finishedTasks.getOpaque(), thread));
    }
}
