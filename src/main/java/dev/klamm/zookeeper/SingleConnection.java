package dev.klamm.zookeeper;

import dev.klamm.config.StartupException;
import dev.klamm.loop.Loop;
import dev.klamm.zookeeper.ZooKeeperException.Reason;
import io.vertx.core.Future;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;

/**
 * Blocking calls that all go over one connection. Once that is lost, every call fails. So their results come from one
 * server, whose data was not replaced between them, and no watch has missed a change.
 *
 * <p>One thread makes the calls, and it is no event loop. Any thread may close it.
 */
public final class SingleConnection implements AutoCloseable {
    /** The client bounds its own calls. This limit is for a loop that has stopped. */
    private static final long TIMEOUT_MINUTES = 2;

    private final Loop loop;
    private final SessionClient client;
    private Runnable stopListening = () -> {};

    private volatile boolean open = true;
    private volatile CompletableFuture<?> pending = new CompletableFuture<>();

    /** For the client's present connection. If it has none, every call fails. It does not block. */
    public SingleConnection(Loop loop, SessionClient client) {
        this.loop = loop;
        this.client = client;
        loop.execute(() -> {
            stopListening = client.onSession(event -> close());
            if (!client.isConnected()) {
                close();
            }
        });
    }

    public boolean isOpen() {
        return open;
    }

    /** Runs the work on the client's loop, and throws what it fails with. */
    public <T> T call(Function<ZooKeeperClient, Future<T>> work) {
        var outcome = new CompletableFuture<T>();
        pending = outcome;
        loop.execute(() -> {
            if (open) {
                Loop.attempt(() -> work.apply(client)).onComplete(outcome::complete, outcome::completeExceptionally);
            } else {
                outcome.completeExceptionally(lost(Reason.UNAVAILABLE));
            }
        });
        try {
            return outcome.get(TIMEOUT_MINUTES, TimeUnit.MINUTES);
        } catch (ExecutionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : new CompletionException(e.getCause());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new StartupException("The wait for ZooKeeper was interrupted.", "Start the broker again.", e);
        } catch (TimeoutException e) {
            close();
            throw lost(Reason.OUTCOME_UNKNOWN);
        }
    }

    /** Fails the call that is under way. The connection itself goes on. */
    @Override
    public void close() {
        if (open) {
            open = false;
            pending.completeExceptionally(lost(Reason.OUTCOME_UNKNOWN));
            loop.execute(() -> stopListening.run());
        }
    }

    private static ZooKeeperException lost(Reason reason) {
        return new ZooKeeperException(reason, ZooKeeperException.NO_OPERATION, "there is no connection to ZooKeeper");
    }
}
