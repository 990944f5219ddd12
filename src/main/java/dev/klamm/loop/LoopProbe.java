package dev.klamm.loop;

import dev.klamm.loop.Watchdog.Task;
import java.util.List;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** Shows the {@link Watchdog} whether a loop turns, by keeping one empty task in the loop's queue. */
public final class LoopProbe {
    private final Executor loop;
    private long sent;
    private volatile long answered;
    private volatile @Nullable Thread thread;

    public LoopProbe(Executor loop) {
        this.loop = loop;
    }

    /** The task that the loop has yet to run. For the watchdog's thread. */
    public List<Task> tasks() {
        if (answered == sent) {
            long number = ++sent;
            loop.execute(() -> {
                thread = Thread.currentThread();
                answered = number;
            });
        }
        return List.of(new Task(sent, 0, thread));
    }
}
