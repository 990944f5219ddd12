package dev.klamm.log.io;

import dev.klamm.loop.Watchdog;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.function.Supplier;

/**
 * Runs the blocking operations of one log directory, and lists them for the {@link Watchdog}. Each directory has its
 * own threads, so a hanging disk takes none from the others. They are never interrupted, since that closes the channel
 * that a thread is using. Any thread may use this.
 */
public final class DirectoryExecutor implements Executor {
    /** Enough for a disk to merge the flushes of many partitions. */
    private static final int WORKERS = 16;

    /** For checkpoints, inspections, the metadata counter and shutdown, which must not queue behind the partitions. */
    private static final int UPKEEP_THREADS = 4;

    private static final long IDLE_MS = 30_000;

    private static final class Operation {
        final Thread thread = Thread.currentThread();
    }

    private final Path path;

    /** The callers bound the queue: a partition has at most a few tasks pending, and a fetch one for each read. */
    private final ExecutorService workers = BackgroundThreads.pool("klamm-disk", WORKERS, IDLE_MS);

    private final ThreadPoolExecutor upkeep = BackgroundThreads.pool("klamm-disk-upkeep", UPKEEP_THREADS, IDLE_MS);
    private final Set<Operation> operations = ConcurrentHashMap.newKeySet();
    private final Set<Runnable> stallListeners = ConcurrentHashMap.newKeySet();
    private volatile boolean stalled;

    public DirectoryExecutor(Path path) {
        this.path = path;
        upkeep.setRejectedExecutionHandler((task, stopped) -> task.run());
    }

    public Path path() {
        return path;
    }

    @Override
    public void execute(Runnable task) {
        workers.execute(() -> watch(task));
    }

    /**
     * The running operations. Progress is measured as the thread's CPU time: a long flush or copy wakes its thread as
     * the disk completes each part, and a hanging one never does. A thread that waits for a lock is left out, since
     * only the lock's holder is using the disk.
     */
    public List<Watchdog.Task> tasks() {
        return operations.stream()
                .filter(operation -> operation.thread.getState() == Thread.State.RUNNABLE)
                .map(operation -> new Watchdog.Task(
                        operation,
                        ManagementFactory.getThreadMXBean().getThreadCpuTime(operation.thread.getId()),
                        operation.thread))
                .toList();
    }

    public boolean isStalled() {
        return stalled;
    }

    /** Called by the watchdog. It does not block. */
    public void setStalled(boolean isNowStalled) {
        stalled = isNowStalled;
        if (isNowStalled) {
            stallListeners.forEach(Runnable::run);
        }
    }

    /** Runs the step on the calling thread, under the watchdog. */
    public void watchStep(IoStep step) throws IOException {
        var operation = new Operation();
        operations.add(operation);
        try {
            step.run();
        } finally {
            operations.remove(operation);
        }
    }

    /** As {@link #watchStep}, for work that throws no checked exception. */
    void watch(Runnable work) {
        var operation = new Operation();
        operations.add(operation);
        try {
            work.run();
        } finally {
            operations.remove(operation);
        }
    }

    /** As {@link #unlessStalled}, for work that blocks. */
    public CompletableFuture<Boolean> runUnlessStalled(Runnable work) {
        return unlessStalled(() -> CompletableFuture.runAsync(() -> watch(work), upkeep));
    }

    /** Completes with true once the work is done, or with false once the directory stalls. The work may still run. */
    public CompletableFuture<Boolean> unlessStalled(Supplier<CompletionStage<?>> work) {
        var outcome = new CompletableFuture<Boolean>();
        Runnable giveUp = () -> outcome.complete(false);
        stallListeners.add(giveUp);
        if (stalled) {
            giveUp.run();
        } else {
            work.get()
                    .handle((done, failure) ->
                            failure == null ? outcome.complete(true) : outcome.completeExceptionally(failure));
        }
        return outcome.whenComplete((done, failure) -> stallListeners.remove(giveUp));
    }

    public void shutDown() {
        workers.shutdown();
        upkeep.shutdown();
    }
}
