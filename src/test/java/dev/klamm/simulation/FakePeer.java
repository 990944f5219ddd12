package dev.klamm.simulation;

import dev.klamm.peer.Peer;
import dev.klamm.protocol.Api;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.io.IOException;
import java.net.ConnectException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeoutException;

/** A {@link Peer} on the {@link FakeNetwork}. Messages travel as objects; those of one connection stay in order. */
final class FakePeer implements Peer {
    private final FakeNetwork network;
    private final SimulatedWorld world;
    private final FakeProcess caller;
    private final int target;
    private final List<Runnable> disconnectListeners = new ArrayList<>();
    private Connection current;
    private boolean closed;

    FakePeer(FakeNetwork network, FakeProcess caller, int target) {
        this.network = network;
        this.world = network.world;
        this.caller = caller;
        this.target = target;
    }

    @Override
    public <Q, R> Future<R> send(Api<Q, R> api, short version, Q request, long timeoutMs) {
        caller.onCall(InjectedException.Site.PEER);
        Promise<R> response = Promise.promise();
        if (closed) {
            caller.execute(() -> response.fail(new IOException("The peer is closed")));
            return response.future();
        }
        if (current == null) {
            current = new Connection();
        }
        Connection connection = current;
        connection.unanswered.add(response);
        caller.schedule(timeoutMs, () -> {
            if (connection.unanswered.contains(response)) {
                connection.abandon(new TimeoutException());
            }
        });
        long delayMs = network.interceptedDelayMs(caller.host, target, request);
        connection.transmit(api, version, request, response, delayMs);
        if (network.drawsFault()) {
            // A duplicate, as if the sender had abandoned an earlier connection whose bytes still arrive.
            var stray = new Connection();
            stray.transmit(api, version, request, Promise.promise(), delayMs + network.longDelayMs());
        }
        return response.future();
    }

    @Override
    public <Q, R> Future<Held<R>> sendAndHold(Api<Q, R> api, short version, Q request, long timeoutMs) {
        return send(api, version, request, timeoutMs).map(response -> new Held<>(response, () -> {}));
    }

    @Override
    public void onDisconnect(Runnable listener) {
        disconnectListeners.add(listener);
    }

    @Override
    public void close() {
        closed = true;
        if (current != null) {
            current.abandon(new IOException("The peer is closed"));
        }
    }

    private final class Connection {
        final Set<Promise<?>> unanswered = new LinkedHashSet<>();
        private final SimulatedWorld.Lane up = world.new Lane();
        private final SimulatedWorld.Lane down = world.new Lane();
        private final Runnable onServerKilled = this::reset;
        private final Runnable onCallerKilled = this::closeServerSide;
        private FakeNetwork.Listening server;
        private FakeConnection accepted;
        private boolean wasReset;

        <Q, R> void transmit(Api<Q, R> api, short version, Q request, Promise<R> response, long delayMs) {
            up.send(delayMs + network.latencyMs(caller.host, target), () -> {
                if (arrives()) {
                    server.process().run(() -> serve(api, version, request, response));
                }
            });
        }

        /** The caller's side gives up. What it has sent still arrives. */
        void abandon(Exception cause) {
            if (current == this) {
                current = null;
            }
            up.send(network.latencyMs(caller.host, target), this::closeServerSide);
            List<Promise<?>> lost = List.copyOf(unanswered);
            unanswered.clear();
            lost.forEach(response -> response.fail(cause));
        }

        private boolean arrives() {
            FakeNetwork.Listening listener = network.listenerAt(target);
            if (wasReset || network.isPoweredOff(target)) {
                return false;
            }
            boolean refused = network.refuses(caller.host, target);
            if (server == null && (listener == null || refused)) {
                toCaller(() -> abandon(new ConnectException()));
                return false;
            }
            if (server == null) {
                server = listener;
                accepted = new FakeConnection(server.handlers());
                server.onKilled().add(onServerKilled);
                network.closersOfCallsBy(caller.host).add(onCallerKilled);
            }
            if (refused || !server.process().isAlive() || network.drawsFault()) {
                reset();
            }
            return !wasReset;
        }

        private <Q, R> void serve(Api<Q, R> api, short version, Q request, Promise<R> response) {
            accepted.serve(api, version, request).onComplete(outcome -> {
                if (outcome.failed() || network.drawsFault()) {
                    reset();
                } else if (!wasReset) {
                    toCaller(() -> {
                        if (unanswered.remove(response)) {
                            response.complete(outcome.result());
                        }
                    });
                }
            });
        }

        private void reset() {
            wasReset = true;
            closeServerSide();
            toCaller(() -> {
                if (current == this) {
                    abandon(new IOException("The connection was reset"));
                    disconnectListeners.forEach(Runnable::run);
                }
            });
        }

        private void closeServerSide() {
            network.closersOfCallsBy(caller.host).remove(onCallerKilled);
            if (server != null && server.onKilled().remove(onServerKilled)) {
                server.process().execute(() -> accepted.close("the other side has gone"));
            }
        }

        private void toCaller(Runnable delivery) {
            down.send(network.latencyMs(caller.host, target), () -> caller.run(delivery));
        }
    }
}
