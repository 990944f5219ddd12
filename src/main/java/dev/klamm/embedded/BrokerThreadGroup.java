package dev.klamm.embedded;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * The thread group of one embedded broker. The broker starts on a thread of this group, so all threads that it and its
 * libraries create join the group, and have the broker's class loader as their context class loader.
 */
final class BrokerThreadGroup {
    /** Netty keeps one thread for a second after its last task. */
    private static final long JOIN_TIMEOUT_NANOS = TimeUnit.SECONDS.toNanos(5);
    /** The JDK starts these on first use, and keeps them for the whole process. */
    private static final String JDK_THREAD_NAMES = "CompletableFutureDelayScheduler|ForkJoinPool\\.commonPool-.*";

    private final ThreadGroup group = new ThreadGroup("klamm");

    <T> T call(Supplier<T> work) {
        try {
            return CompletableFuture.supplyAsync(work, task -> {
                        var thread = new Thread(group, task, "klamm-embedded");
                        thread.setContextClassLoader(BrokerThreadGroup.class.getClassLoader());
                        thread.start();
                    })
                    .join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }

    void awaitEnd() {
        long deadline = System.nanoTime() + JOIN_TIMEOUT_NANOS;
        try {
            for (List<Thread> left = alive(); !left.isEmpty() && deadline - System.nanoTime() > 0; left = alive()) {
                TimeUnit.NANOSECONDS.timedJoin(left.get(0), deadline - System.nanoTime());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private List<Thread> alive() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> group.parentOf(thread.getThreadGroup())
                        && !thread.getName().matches(JDK_THREAD_NAMES))
                .toList();
    }
}
