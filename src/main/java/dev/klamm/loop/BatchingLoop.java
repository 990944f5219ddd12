package dev.klamm.loop;

import io.netty.util.concurrent.EventExecutor;
import io.netty.util.concurrent.FastThreadLocal;
import io.netty.util.concurrent.ScheduledFuture;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import io.vertx.core.internal.ContextInternal;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One of Vert.x's event loops. What it gives another loop during one turn crosses over as one task at the end of that
 * turn, so a hundred requests that arrived together cost one wake-up and can share one write.
 */
public final class BatchingLoop implements Loop {
    private static final Logger LOG = LoggerFactory.getLogger(BatchingLoop.class);
    private static final FastThreadLocal<BatchingLoop> CURRENT = new FastThreadLocal<>();

    private record Parcel(BatchingLoop target, List<Runnable> tasks) {}

    private final EventExecutor executor;
    private List<Parcel> outbox = new ArrayList<>();

    private BatchingLoop(EventExecutor executor) {
        this.executor = executor;
    }

    /** The loop of the calling thread, which must be an event loop. */
    public static Loop current() {
        BatchingLoop loop = CURRENT.getIfExists();
        if (loop == null) {
            if (!Context.isOnEventLoopThread() || !(Vertx.currentContext() instanceof ContextInternal context)) {
                throw new IllegalStateException(Thread.currentThread() + " is not an event loop");
            }
            loop = new BatchingLoop(context.nettyEventLoop());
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
        BatchingLoop sender = CURRENT.getIfExists();
        if (sender == null) {
            submit(() -> run(task));
        } else {
            sender.parcelFor(this).add(task);
        }
    }

    @Override
    public Timer schedule(long delayMs, Runnable task) {
        ScheduledFuture<?> scheduled = executor.schedule(() -> run(task), delayMs, TimeUnit.MILLISECONDS);
        return () -> scheduled.cancel(false);
    }

    private List<Runnable> parcelFor(BatchingLoop target) {
        for (Parcel parcel : outbox) {
            if (parcel.target == target) {
                return parcel.tasks;
            }
        }
        if (outbox.isEmpty()) {
            submit(() -> run(this::sendOutbox));
        }
        var parcel = new Parcel(target, new ArrayList<>());
        outbox.add(parcel);
        return parcel.tasks;
    }

    private void sendOutbox() {
        List<Parcel> parcels = outbox;
        outbox = new ArrayList<>();
        List<Runnable> own = List.of();
        for (Parcel parcel : parcels) {
            if (parcel.target == this) {
                own = parcel.tasks; // Last, so that the other loops work meanwhile.
            } else {
                parcel.target.submit(() -> parcel.tasks.forEach(BatchingLoop::run));
            }
        }
        own.forEach(BatchingLoop::run);
    }

    private void submit(Runnable task) {
        try {
            executor.execute(task);
        } catch (RejectedExecutionException e) {
            LOG.debug("Dropped a task for a loop that has stopped", e);
        }
    }

    private static void run(Runnable task) {
        try {
            task.run();
        } catch (RuntimeException | Error e) {
            Unexpected.stopBroker(e);
        }
        LoopProbe.onTaskFinished();
    }
}
