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
 * The work on one log directory, as the {@link Watchdog} sees it. Each directory has threads of its own, so one that
 * hangs takes none from the others. They are never interrupted, since that closes the file that a thread is using.
 * Any thread may use this.
 */
public final class DirectoryExecutor implements Executor {
    /** Enough for a disk to merge the flushes of many partitions. */
    private static final int WORKERS = 16;

    /** Checkpoints, inspections, the metadata counter and the stop, none of which should queue behind the partitions. */
    private static final int UPKEEP_THREADS = 4;

    private static final long IDLE_MS = 30_000;

    private static final class Operation {
        final Thread thread = Thread.currentThread();
    }

    private final Path path;

    /** The queue is bounded by its users: a partition has a few tasks out at most, and a fetch one for each read. */
    private final ExecutorService workers = BackgroundThreads.pool("klamm-disk", WORKERS, IDLE_MS);

    private final ThreadPoolExecutor upkeep = BackgroundThreads.pool("klamm-disk-upkeep", UPKEEP_THREADS, IDLE_MS);
    private final Set<Operation> operations = ConcurrentHashMap.newKeySet();
    private final Set<Runnable> onStall = ConcurrentHashMap.newKeySet();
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
     * The operations under way. Their progress is their thread's processor time: a long flush or copy wakes its thread
     * as the disk completes each part, and one that hangs never does. A thread that waits for a lock is left out, since
     * it is the lock's holder that uses the disk.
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

    /** Takes the watchdog's verdict. It does not block. */
    public void setStalled(boolean now) {
        stalled = now;
        if (now) {
            onStall.forEach(Runnable::run);
        }
    }

    /** Runs the step on the calling thread. */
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

    /** Gives true once the work is done, and false as soon as the directory stalls. The work may then still happen. */
    public CompletableFuture<Boolean> unlessStalled(Supplier<CompletionStage<?>> work) {
        var outcome = new CompletableFuture<Boolean>();
        Runnable giveUp = () -> outcome.complete(false);
        onStall.add(giveUp);
        if (stalled) {
            giveUp.run();
        } else {
            work.get()
                    .handle((done, failure) ->
                            failure == null ? outcome.complete(true) : outcome.completeExceptionally(failure));
        }
        return outcome.whenComplete((done, failure) -> onStall.remove(giveUp));
    }

    public void shutDown() {
        workers.shutdown();
        upkeep.shutdown();
    }
}
