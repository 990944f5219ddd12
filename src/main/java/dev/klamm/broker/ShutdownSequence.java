package dev.klamm.broker;

import io.vertx.core.Future;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletionStage;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The steps that stop what has been started. They run in reverse order, after a failed start or at a stop. */
final class ShutdownSequence {
    private static final Logger LOG = LoggerFactory.getLogger(ShutdownSequence.class);
    private static final long STEP_TIMEOUT_MS = 30_000;
    private static final long STALLED_STEP_TIMEOUT_MS = 1_000;

    private record Step(String name, Runnable stop) {}

    private final Deque<Step> steps = new ArrayDeque<>();
    private BooleanSupplier stalled = () -> false;

    /** While the whole broker is stalled, a step gets only a short timeout, since it is unlikely to finish. */
    void hurryWhile(BooleanSupplier brokerIsStalled) {
        stalled = brokerIsStalled;
    }

    void add(String name, Runnable stop) {
        steps.push(new Step(name, stop));
    }

    void addAsync(String name, Supplier<Future<?>> stop) {
        add(name, () -> {
            CompletionStage<?> stopping = stop.get().toCompletionStage();
            if (endsInTime(stopping)) {
                Blocking.await(stopping);
            } else {
                LOG.warn("Gave up waiting for {} to stop.", name);
            }
        });
    }

    private boolean endsInTime(CompletionStage<?> stopping) {
        long deadlineMs = Blocking.nowMs() + STEP_TIMEOUT_MS;
        while (!Blocking.endsWithin(STALLED_STEP_TIMEOUT_MS, stopping)) {
            if (stalled.getAsBoolean() || Blocking.nowMs() >= deadlineMs) {
                return false;
            }
        }
        return true;
    }

    /** A step that fails does not keep the others from running. */
    void run() {
        while (!steps.isEmpty()) {
            Step step = steps.pop();
            long startMs = Blocking.nowMs();
            try {
                step.stop().run();
                LOG.debug("Stopped {} in {} ms.", step.name(), Blocking.nowMs() - startMs);
            } catch (RuntimeException e) {
                LOG.error("Could not stop {}.", step.name(), e);
            }
        }
    }
}
