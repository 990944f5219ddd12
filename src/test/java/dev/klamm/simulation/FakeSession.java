package dev.klamm.simulation;

import dev.klamm.zookeeper.SessionEvent;
import dev.klamm.zookeeper.ZooKeeperClient;
import dev.klamm.zookeeper.ZooKeeperException;
import dev.klamm.zookeeper.ZooKeeperException.Reason;
import dev.klamm.zookeeper.znode.Write;
import dev.klamm.zookeeper.znode.Znode;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/** One process's connection to the {@link FakeZooKeeper}: calls take time, the link breaks, and sessions expire. */
final class FakeSession implements ZooKeeperClient {
    private static final long HEARTBEAT_MS = 250;
    private static final long WAIT_FOR_CONNECTION_MS = 200;

    private final SimulatedWorld world;
    private final FakeZooKeeper server;
    private final FakeProcess process;
    private final long timeoutMs;
    private final LongSupplier latencyMs;
    private final SimulatedWorld.Lane up;
    private final SimulatedWorld.Lane down;
    private final Set<Promise<?>> unanswered = new LinkedHashSet<>();
    private final Set<Runnable> watches = new LinkedHashSet<>();
    private final Set<Consumer<SessionEvent>> listeners = new LinkedHashSet<>();

    // The server's side. Whatever was sent on an earlier connection is lost.
    private long liveSessionId;
    private long lastHeardMs;
    private long downUntilMs;
    private int link;
    private boolean linkUp = true;

    // The client's side, which learns of changes late.
    private long sessionId;
    private int clientLink;
    private boolean connected = true;

    FakeSession(
            SimulatedWorld world, FakeZooKeeper server, FakeProcess process, long timeoutMs, LongSupplier latencyMs) {
        this.world = world;
        this.server = server;
        this.process = process;
        this.timeoutMs = timeoutMs;
        this.latencyMs = latencyMs;
        this.up = world.new Lane();
        this.down = world.new Lane();
        this.liveSessionId = server.openSession();
        this.sessionId = liveSessionId;
        heartbeat();
    }

    @Override
    public Future<Optional<Znode>> get(String path) {
        return call(() -> server.get(path));
    }

    @Override
    public Future<List<String>> children(String path) {
        return call(() -> server.children(path));
    }

    @Override
    public Future<List<Write.Result>> multi(List<Write> writes) {
        return call(() -> server.multi(writes, liveSessionId));
    }

    @Override
    @SuppressWarnings("UnnecessaryMethodReference") // One listener may serve several watches, which end separately.
    public Runnable watch(String path, Runnable listener) {
        Runnable watch = listener::run;
        watches.add(watch);
        Runnable unwatch = server.watch(path, () -> reply(() -> fire(watch)));
        return () -> {
            watches.remove(watch);
            unwatch.run();
        };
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

    /** Ends the session at once, as a clean stop does. */
    @Override
    public void close() {
        expire();
    }

    /** Drops the connection. Calls in flight may or may not have been applied. */
    void disconnect(long durationMs) {
        downUntilMs = Math.max(downUntilMs, world.nowMs() + durationMs);
        if (linkUp) {
            linkUp = false;
            link++;
            down.send(1, () -> process.run(this::onDisconnected));
        }
        world.after(durationMs + 1, () -> process.run(this::reconnect));
    }

    /** ZooKeeper's servers are down, so no session expires meanwhile. */
    void onOutage(long durationMs) {
        lastHeardMs = world.nowMs() + durationMs;
        disconnect(durationMs);
    }

    void expire() {
        if (liveSessionId != NO_SESSION) {
            world.note("the session of broker " + process.host + " ends");
            disconnect(world.between(1, 50));
            server.endSession(liveSessionId);
            liveSessionId = NO_SESSION;
        }
    }

    private void heartbeat() {
        if (linkUp && process.isRunning()) {
            lastHeardMs = world.nowMs();
        } else if (world.nowMs() - lastHeardMs > timeoutMs) {
            expire();
        }
        if (process.isAlive() || liveSessionId != NO_SESSION) {
            world.after(HEARTBEAT_MS, this::heartbeat);
        }
    }

    private <T> Future<T> call(Supplier<T> operation) {
        process.onCall(InjectedException.Site.ZOOKEEPER);
        Promise<T> response = Promise.promise();
        if (!connected) {
            process.schedule(WAIT_FOR_CONNECTION_MS, () -> response.fail(failure(Reason.UNAVAILABLE)));
            return response.future();
        }
        unanswered.add(response);
        int sentOn = clientLink;
        up.send(latencyMs.getAsLong(), () -> {
            if (sentOn == link) {
                Future<T> outcome = outcomeOf(operation);
                reply(() -> {
                    if (unanswered.remove(response)) {
                        response.handle(outcome);
                    }
                });
            }
        });
        return response.future();
    }

    private static <T> Future<T> outcomeOf(Supplier<T> operation) {
        try {
            return Future.succeededFuture(operation.get());
        } catch (ZooKeeperException refusal) {
            return Future.failedFuture(refusal);
        }
    }

    private void reply(Runnable delivery) {
        int sentOn = link;
        if (linkUp) {
            down.send(latencyMs.getAsLong(), () -> {
                if (sentOn == link) {
                    process.run(delivery);
                }
            });
        }
    }

    private void onDisconnected() {
        connected = false;
        List<Promise<?>> lost = List.copyOf(unanswered);
        unanswered.clear();
        tell(SessionEvent.DISCONNECTED);
        lost.forEach(call -> call.fail(failure(Reason.OUTCOME_UNKNOWN)));
    }

    private void reconnect() {
        if (linkUp || world.nowMs() <= downUntilMs) {
            return;
        }
        linkUp = true;
        lastHeardMs = world.nowMs();
        if (liveSessionId == NO_SESSION) {
            liveSessionId = server.openSession();
        }
        int newLink = link;
        long newSessionId = liveSessionId;
        reply(() -> onConnected(newLink, newSessionId));
    }

    private void onConnected(int newLink, long newSessionId) {
        boolean expired = newSessionId != sessionId;
        if (expired) {
            sessionId = NO_SESSION;
            tell(SessionEvent.EXPIRED);
        }
        sessionId = newSessionId;
        clientLink = newLink;
        connected = true;
        tell(expired ? SessionEvent.STARTED : SessionEvent.RECONNECTED);
        List.copyOf(watches).forEach(this::fire);
    }

    private void fire(Runnable watch) {
        if (watches.contains(watch)) {
            watch.run();
        }
    }

    private void tell(SessionEvent event) {
        List.copyOf(listeners).forEach(listener -> listener.accept(event));
    }

    private static ZooKeeperException failure(Reason reason) {
        return new ZooKeeperException(reason, ZooKeeperException.NO_OPERATION, "the simulated link");
    }
}
