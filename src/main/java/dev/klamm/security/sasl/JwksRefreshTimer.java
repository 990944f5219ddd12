package dev.klamm.security.sasl;

import dev.klamm.loop.UnexpectedErrors;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import java.util.concurrent.Executors;

/** Runs its task on a worker of Vert.x. It belongs to the context on which it was made, whichever thread sets it. */
final class JwksRefreshTimer implements Jwks.Timer {
    private final Vertx vertx;
    private final Context context;
    private long timerId = -1;

    JwksRefreshTimer(Vertx vertx) {
        this.vertx = vertx;
        context = vertx.getOrCreateContext();
    }

    @Override
    public void set(long delayMs, Runnable task) {
        context.runOnContext(ignored -> {
            vertx.cancelTimer(timerId);
            timerId = vertx.setTimer(
                    delayMs,
                    id -> context.executeBlocking(Executors.callable(task), false)
                            .onFailure(UnexpectedErrors::stopBrokerIfError));
        });
    }
}
