package dev.klamm.loop;

import io.netty.util.concurrent.EventExecutor;
import io.netty.util.concurrent.FastThreadLocal;
import io.netty.util.concurrent.ScheduledFuture;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.internal.ContextInternal;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A {@link Loop} on a Vert.x event loop. The tasks that it submits to another loop in one iteration are handed over as
 * one batch at its end, so a hundred requests that arrived together cost one wake-up and can share one write.
 */
public final class BatchingLoop implements Loop {
    private static final Logger LOG = LoggerFactory.getLogger(BatchingLoop.class);
    private static final FastThreadLocal<BatchingLoop> CURRENT = new FastThreadLocal<>();

    private record Batch(EventExecutor target, List<Runnable> tasks) {}

    private final Vertx vertx;
    private final EventExecutor executor;
    /** The context in which tasks run. Null for {@link #current}, which saves the data path a context dispatch. */
    private final @Nullable ContextInternal context;
    /** The batches of this iteration, one for each target loop. Only the instance of {@link #current} uses it. */
    private List<Batch> outbox = new ArrayList<>();

    private BatchingLoop(ContextInternal source, boolean runsInContext) {
        this.vertx = source.owner();
        this.executor = source.nettyEventLoop();
        this.context = runsInContext ? source : null;
    }

    /** The loop of the context. Tasks run in that context, so its exception handler gets what they throw. */
    public static Loop of(Context context) {
        return new BatchingLoop((ContextInternal) context, true);
    }

    /** The loop of the calling thread, which must be an event loop. */
    public static Loop current() {
        BatchingLoop loop = CURRENT.getIfExists();
        if (loop == null) {
            if (!Context.isOnEventLoopThread() || !(Vertx.currentContext() instanceof ContextInternal context)) {
                throw new IllegalStateException(Thread.currentThread() + " is not an event loop");
            }
            loop = new BatchingLoop(context, false);
            CURRENT.set(loop);
        }
        return loop;
    }

    @Override
    public long nowMs() {
        return System.nanoTime() / 1_000_000;
    }

    @Override
    public long wallClockMs() {
        return System.currentTimeMillis();
    }

    @Override
    public void execute(Runnable task) {
        Runnable bound = inContext(task);
        BatchingLoop sender = CURRENT.getIfExists();
        if (sender == null) {
            submit(executor, () -> run(bound));
        } else {
            sender.batchFor(executor).add(bound);
        }
    }

    @Override
    public Timer schedule(long delayMs, Runnable task) {
        ScheduledFuture<?> scheduled = executor.schedule(() -> run(inContext(task)), delayMs, TimeUnit.MILLISECONDS);
        return () -> scheduled.cancel(false);
    }

    /** The future belongs to the caller's context, so that {@link Future#timeout} fires on the caller's loop too. */
    @Override
    public <T> Future<T> call(Supplier<Future<T>> work) {
        Context current = Vertx.currentContext();
        if (current == null && !Context.isOnEventLoopThread()) {
            return Loop.super.call(work);
        }
        var caller = (ContextInternal) (current == null ? vertx.getOrCreateContext() : current);
        Promise<T> promise = caller.promise();
        of(caller).ask(this, () -> Loop.attempt(work)).onComplete(promise);
        return promise.future();
    }

    private Runnable inContext(Runnable task) {
        ContextInternal owner = context;
        return owner == null ? task : () -> owner.dispatch(task);
    }

    private List<Runnable> batchFor(EventExecutor target) {
        for (Batch batch : outbox) {
            if (batch.target == target) {
                return batch.tasks;
            }
        }
        if (outbox.isEmpty()) {
            submit(executor, () -> run(this::sendOutbox));
        }
        var batch = new Batch(target, new ArrayList<>());
        outbox.add(batch);
        return batch.tasks;
    }

    private void sendOutbox() {
        List<Batch> batches = outbox;
        outbox = new ArrayList<>();
        List<Runnable> own = List.of();
        for (Batch batch : batches) {
            if (batch.target == executor) {
                own = batch.tasks; // Run last, so that the other loops work in parallel.
            } else {
                submit(batch.target, () -> batch.tasks.forEach(BatchingLoop::run));
            }
        }
        own.forEach(BatchingLoop::run);
    }

    private static void submit(EventExecutor target, Runnable task) {
        try {
            target.execute(task);
        } catch (RejectedExecutionException e) {
            LOG.debug("Dropped a task for a loop that has stopped", e);
        }
    }

    private static void run(Runnable task) {
        try {
            task.run();
        } catch (RuntimeException | Error e) {
            UnexpectedErrors.stopBroker(e);
        }
        LoopProbe.onTaskFinished();
    }
}
