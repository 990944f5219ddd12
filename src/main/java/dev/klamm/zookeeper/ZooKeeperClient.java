package dev.klamm.zookeeper;

import dev.klamm.zookeeper.znode.Write;
import dev.klamm.zookeeper.znode.Znode;
import io.vertx.core.Future;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * ZooKeeper as one event loop sees it. Calls are made on that loop, reach ZooKeeper in the order in which they were
 * made, and complete on the loop in that order, interleaved with watches and session events as ZooKeeper sent them.
 *
 * <p>A call made while there is no connection waits for one. Every call is bounded in time, none is sent twice, and
 * each failure is a {@link ZooKeeperException}.
 */
public interface ZooKeeperClient {
    long NO_SESSION = 0;

    Future<Optional<Znode>> get(String path);

    /** One result for each path, in order. The reads are pipelined, so they are not one snapshot. */
    default Future<List<Optional<Znode>>> getAll(List<String> paths) {
        List<Future<Optional<Znode>>> reads = paths.stream().map(this::get).toList();
        return Future.all(reads).map(all -> reads.stream().map(Future::result).toList());
    }

    /** As {@link #getAll}, with up to 500 znodes per request. The caller makes sure that they fit one response. */
    default Future<List<Optional<Znode>>> getAllSmall(List<String> paths) {
        return getAll(paths);
    }

    /** The names of the node's children, sorted. An absent node has none. */
    Future<List<String>> children(String path);

    /**
     * Applies all of the writes or none, and gives one result for each. ZooKeeper drops the connection over a request
     * of more than a megabyte, so one near that size fails here with {@code TOO_LARGE}.
     */
    Future<List<Write.Result>> multi(List<Write> writes);

    /**
     * Calls the listener whenever the node is created, set or deleted, or gains or loses a child; and after each new
     * connection, since changes may have been missed. The watch outlives sessions. No change is lost between this call
     * and a read that follows it. Returns an action that removes the watch.
     */
    Runnable watch(String path, Runnable listener);

    /** The session as of the last event on this loop; {@link #NO_SESSION} before the first and after an expiry. */
    long sessionId();

    /** Calls the listener with each later event. Returns an action that removes the listener. */
    Runnable onSession(Consumer<SessionEvent> listener);

    /** Ends this client's watches and listeners, and fails its waiting calls. The session goes on. */
    void close();

    /** Makes one call for each item, a bounded number at a time, so that no call times out in the queue. */
    static <T> Future<?> inBatches(List<T> items, int atOnce, Function<T, Future<?>> call) {
        Future<?> done = Future.succeededFuture();
        for (int from = 0; from < items.size(); from += atOnce) {
            List<T> batch = items.subList(from, Math.min(items.size(), from + atOnce));
            done = done.compose(previous -> Future.all(batch.stream().map(call).toList()));
        }
        return done;
    }
}
