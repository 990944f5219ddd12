package dev.klamm.zookeeper;

import dev.klamm.zookeeper.ZooKeeperException.Reason;
import dev.klamm.zookeeper.znode.Write;
import dev.klamm.zookeeper.znode.Znode;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;
import org.apache.zookeeper.AddWatchMode;
import org.apache.zookeeper.WatchedEvent;
import org.apache.zookeeper.Watcher;
import org.apache.zookeeper.ZooKeeper;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One event loop's view of the {@link ZooKeeperSession}. All of its state belongs to that loop. */
public final class SessionClient implements ZooKeeperClient, ZooKeeperSession.Observer {
    private static final Logger LOG = LoggerFactory.getLogger(SessionClient.class);

    private final ZooKeeperSession session;
    private final Context context;
    private final CallQueue calls;
    private final Set<Watch> watches = new LinkedHashSet<>();
    private final Set<Consumer<SessionEvent>> listeners = new LinkedHashSet<>();
    private long sessionId;
    private boolean connected;

    SessionClient(ZooKeeperSession session, Context context, CallQueue calls, long sessionId, boolean connected) {
        this.session = session;
        this.context = context;
        this.calls = calls;
        this.sessionId = sessionId;
        this.connected = connected;
    }

    static void runOn(Context context, Runnable task) {
        try {
            context.runOnContext(ignored -> task.run());
        } catch (RejectedExecutionException e) {
            LOG.debug("A ZooKeeper event came after its event loop had stopped.", e);
        }
    }

    @Override
    public Future<Optional<Znode>> get(String path) {
        return calls.submit(path, ZooKeeperCalls.get(path));
    }

    @Override
    public Future<List<Optional<Znode>>> getAllSmall(List<String> paths) {
        List<Future<List<Optional<Znode>>>> reads = new ArrayList<>();
        for (int start = 0; start < paths.size(); start += ZooKeeperCalls.MOST_SMALL_NODES) {
            List<String> some =
                    List.copyOf(paths.subList(start, Math.min(paths.size(), start + ZooKeeperCalls.MOST_SMALL_NODES)));
            reads.add(calls.submit(some.get(0), ZooKeeperCalls.getAll(some)));
        }
        return Future.all(reads)
                .map(all ->
                        reads.stream().flatMap(read -> read.result().stream()).toList());
    }

    @Override
    public Future<List<String>> children(String path) {
        return calls.submit(path, ZooKeeperCalls.children(path));
    }

    @Override
    public Future<List<Write.Result>> multi(List<Write> writes) {
        if (writes.isEmpty()) {
            return Future.succeededFuture(List.of());
        }
        String subject = writes.get(0).path();
        return ZooKeeperCalls.fitsOneRequest(writes)
                ? calls.submit(subject, ZooKeeperCalls.multi(List.copyOf(writes), session.security()))
                : Future.failedFuture(
                        new ZooKeeperException(Reason.TOO_LARGE, ZooKeeperException.NO_OPERATION, subject));
    }

    @Override
    public Runnable watch(String path, Runnable listener) {
        return add(new Watch(path, AddWatchMode.PERSISTENT, changed -> listener.run()));
    }

    /**
     * As {@link #watch}, but gives the path of each znode at or below the root that is created, set or deleted. After
     * a new connection it gives the root. No client of the session may {@link #watch} the root itself: before 3.9, a
     * server keeps only one kind of watch for a path and a connection.
     */
    public Runnable watchTree(String root, Consumer<String> listener) {
        return add(new Watch(root, AddWatchMode.PERSISTENT_RECURSIVE, listener));
    }

    boolean isConnected() {
        return connected;
    }

    private Runnable add(Watch watch) {
        watches.add(watch);
        if (connected) {
            calls.submit(watch.path, watch.addition()).onFailure(watch::onRefused);
        }
        return watch::end;
    }

    @Override
    public long sessionId() {
        return sessionId;
    }

    @Override
    public Runnable onSession(Consumer<SessionEvent> listener) {
        listeners.add(listener);
        return () -> listeners.remove(listener);
    }

    @Override
    public void close() {
        session.forget(this);
        listeners.clear();
        List.copyOf(watches).forEach(Watch::end);
        calls.close();
    }

    @Override
    public void onEvent(SessionEvent event, ZooKeeper handle) {
        long id = handle.getSessionId();
        runOn(context, () -> apply(event, handle, id));
    }

    private void apply(SessionEvent event, ZooKeeper handle, long id) {
        connected = event == SessionEvent.STARTED || event == SessionEvent.RECONNECTED;
        sessionId = event == SessionEvent.EXPIRED ? NO_SESSION : id;
        List<Watch> watchesToRestore = connected ? List.copyOf(watches) : List.of();
        // Adding a watch again is harmless, and covers an addWatch request that was lost with the connection.
        for (Watch watch : watchesToRestore) {
            calls.submitFirst(watch.path, watch.addition()).onFailure(watch::onRefused);
        }
        switch (event) {
            case STARTED, RECONNECTED -> calls.onConnected(handle);
            case DISCONNECTED -> calls.onDisconnected();
            case EXPIRED -> calls.onExpired();
        }
        List.copyOf(listeners).forEach(listener -> listener.accept(event));
        watchesToRestore.forEach(watch -> watch.fire(watch.path));
    }

    private final class Watch implements Watcher {
        private final String path;
        private final AddWatchMode mode;
        private final Consumer<String> listener;

        Watch(String path, AddWatchMode mode, Consumer<String> listener) {
            this.path = path;
            this.mode = mode;
            this.listener = listener;
        }

        ZooKeeperCalls.Call<Void> addition() {
            return ZooKeeperCalls.addWatch(path, this, mode);
        }

        @Override
        public void process(WatchedEvent event) {
            if (event.getType() != Event.EventType.None) {
                runOn(context, () -> fire(event.getPath()));
            }
        }

        void fire(String changed) {
            if (watches.contains(this)) {
                listener.accept(changed);
            }
        }

        void onRefused(Throwable failure) {
            if (!ZooKeeperException.isTransient(failure)) {
                LOG.error("ZooKeeper refused a watch ({}). Klamm needs ZooKeeper 3.6 or later.", failure.getMessage());
            }
        }

        void end() {
            if (watches.remove(this)) {
                calls.submit(path, ZooKeeperCalls.removeWatch(path, this))
                        .onFailure(failure -> LOG.debug("A watch was left in place: {}", failure.getMessage()));
            }
        }
    }
}
