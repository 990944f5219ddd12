package dev.klamm.simulation;

import io.vertx.core.internal.FutureInternal;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import org.apache.kafka.common.Uuid;

/**
 * The clock, the random numbers and the trace of one run. Tasks due at the same time run in the order of submission.
 */
final class SimulatedWorld {
    private static final int TRACE_LINES = 150;

    private record Task(long dueMs, long order, Runnable action) implements Comparable<Task> {
        @Override
        public int compareTo(Task other) {
            return dueMs != other.dueMs ? Long.compare(dueMs, other.dueMs) : Long.compare(order, other.order);
        }
    }

    /** Delivers in order, as a TCP connection does: a delayed message delays all later ones. */
    final class Lane {
        private long lastDueMs;

        void send(long delayMs, Runnable delivery) {
            lastDueMs = Math.max(lastDueMs, nowMs + delayMs);
            after(lastDueMs - nowMs, delivery);
        }
    }

    final long seed;
    final Random random;
    private final PriorityQueue<Task> tasks = new PriorityQueue<>();
    private final Deque<String> trace = new ArrayDeque<>();
    private long nowMs;
    private long tasksGiven;
    private InvariantViolation violation;
    private Throwable swallowed;

    SimulatedWorld(long seed) {
        this.seed = seed;
        // Random's first numbers are alike for neighbouring seeds.
        this.random = new Random(new SplittableRandom(seed).nextLong());
    }

    long nowMs() {
        return nowMs;
    }

    void after(long delayMs, Runnable action) {
        tasks.add(new Task(nowMs + delayMs, tasksGiven++, action));
    }

    void runFor(long durationMs) {
        runUntil(() -> false, durationMs);
    }

    /** Returns whether the condition came true in time. Throws the first violation of an invariant. */
    boolean runUntil(BooleanSupplier condition, long timeoutMs) {
        FutureInternal.exceptionHandler(Thread.currentThread(), thrown -> swallowed = thrown);
        try {
            return runTasks(condition, nowMs + timeoutMs);
        } finally {
            FutureInternal.exceptionHandler(Thread.currentThread(), null);
        }
    }

    /** Throws what the callback of a future has thrown since the last call, which in the product ends the broker. */
    void throwSwallowed() {
        Throwable thrown = swallowed;
        swallowed = null;
        if (thrown != null) {
            throw thrown instanceof RuntimeException exception ? exception : new IllegalStateException(thrown);
        }
    }

    private boolean runTasks(BooleanSupplier condition, long endMs) {
        while (violation == null && !condition.getAsBoolean()) {
            if (tasks.isEmpty() || tasks.element().dueMs() > endMs) {
                nowMs = endMs;
                return false;
            }
            Task task = tasks.remove();
            nowMs = task.dueMs();
            try {
                task.action().run();
                throwSwallowed();
            } catch (RuntimeException e) {
                throw new AssertionError(report("A task has thrown " + e), e);
            }
        }
        if (violation != null) {
            throw violation;
        }
        return true;
    }

    int between(int least, int most) {
        return least + random.nextInt(most - least + 1);
    }

    boolean chance(double probability) {
        return random.nextDouble() < probability;
    }

    <T> T oneOf(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    Uuid randomId() {
        return new Uuid(random.nextLong(), random.nextLong());
    }

    void note(String event) {
        if (trace.size() == TRACE_LINES) {
            trace.remove();
        }
        trace.add(nowMs + " ms: " + event);
    }

    /** Noted rather than thrown, since the caller may be a callback whose exceptions the product would swallow. */
    void violate(Invariant invariant, String evidence) {
        if (violation == null) {
            violation = new InvariantViolation(invariant, report(invariant + " is broken: " + evidence));
        }
    }

    String report(String problem) {
        return "%s%nSeed %d, at %d ms, after:%n%s".formatted(problem, seed, nowMs, trace());
    }

    String trace() {
        return String.join(System.lineSeparator(), trace);
    }
}
