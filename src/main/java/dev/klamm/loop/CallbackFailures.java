package dev.klamm.loop;

import io.netty.util.concurrent.EventExecutor;
import io.vertx.core.Vertx;
import io.vertx.core.internal.ContextInternal;
import io.vertx.core.internal.FutureInternal;
import io.vertx.core.internal.VertxInternal;

/**
 * Vert.x silently drops what a callback throws if its future has no context, unless the thread has a handler for it.
 */
public final class CallbackFailures {
    private CallbackFailures() {}

    /** On each event loop, passes such a throwable to the current context's handler, or else stops the broker. */
    @SuppressWarnings("FutureReturnValueIgnored") // It is the same future.
    public static void reportOn(Vertx vertx) {
        for (EventExecutor loop : ((VertxInternal) vertx).nettyEventLoopGroup()) {
            loop.execute(() -> {
                Thread thread = Thread.currentThread();
                FutureInternal.exceptionHandler(thread, CallbackFailures::report);
                // Vert.x keeps the handlers in a static map, which would leak the thread.
                loop.terminationFuture().addListener(ended -> FutureInternal.exceptionHandler(thread, null));
            });
        }
    }

    private static void report(Throwable thrown) {
        if (Vertx.currentContext() instanceof ContextInternal context) {
            context.reportException(thrown);
        } else {
            UnexpectedErrors.stopBroker(thrown);
        }
    }
}
