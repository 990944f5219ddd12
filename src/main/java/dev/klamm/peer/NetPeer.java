package dev.klamm.peer;

import dev.klamm.loop.Loop;
import dev.klamm.metadata.Endpoint;
import dev.klamm.protocol.Api;
import dev.klamm.protocol.FramedSocket;
import io.netty.buffer.ByteBuf;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.net.NetClient;
import java.io.IOException;
import java.net.ConnectException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * A peer over TCP: it replaces its {@link PeerConnection} after a failure, and times out requests. All requests share
 * one timer. A response does not cancel it. When it fires, it is set for the earliest remaining deadline.
 */
final class NetPeer implements Peer {
    private static final long NO_TIMER = -1;

    private final Context context;
    private final NetClient client;
    private final PeerCredentials credentials;
    private final Endpoint endpoint;
    private final String clientId;
    private final List<Runnable> disconnectListeners = new ArrayList<>();

    private @Nullable PeerConnection connection;
    private int nextCorrelationId;
    private long timer = NO_TIMER;
    private long timerDueNanos;
    private boolean closed;

    NetPeer(Context context, NetClient client, PeerCredentials credentials, Endpoint endpoint, String clientId) {
        this.context = context;
        this.client = client;
        this.credentials = credentials;
        this.endpoint = endpoint;
        this.clientId = clientId;
    }

    @Override
    public <Q, R> Future<R> send(Api<Q, R> api, short version, Q request, long timeoutMs) {
        return sendAndHold(api, version, request, timeoutMs).map(Held::released);
    }

    @Override
    public <Q, R> Future<Held<R>> sendAndHold(Api<Q, R> api, short version, Q request, long timeoutMs) {
        if (closed) {
            return Future.failedFuture(closedException());
        }
        int correlationId = nextCorrelationId++;
        ByteBuf frame;
        try {
            frame = InFlightRequest.encode(api, version, correlationId, clientId, request);
        } catch (RuntimeException e) {
            return Future.failedFuture(e);
        }
        long deadlineNanos = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(timeoutMs);
        var call = new InFlightRequest<R>(api, version, correlationId, deadlineNanos, Promise.promise());
        if (connection == null || connection.hasFailed()) {
            connection = connect();
        }
        connection.send(call, frame);
        wakeBy(deadlineNanos);
        return call.result().future();
    }

    @Override
    public void onDisconnect(Runnable listener) {
        disconnectListeners.add(listener);
    }

    @Override
    public void close() {
        closed = true;
        cancelTimer();
        if (connection != null) {
            connection.fail(closedException());
        }
    }

    private PeerConnection connect() {
        var opening = new PeerConnection(
                context, endpoint, clientId, credentials, () -> disconnectListeners.forEach(Runnable::run));
        // In a later turn, so that even an instant failure finds the first call waiting.
        // Vert.x throws for an address that cannot exist, which a registration may hold. That fails the future too.
        context.runOnContext(ignored -> Loop.attempt(() -> client.connect(endpoint.port(), endpoint.host()))
                .onComplete(
                        socket -> opening.onConnected(new FramedSocket(socket, context)),
                        cause -> opening.fail(translateConnectTimeout(cause))));
        return opening;
    }

    /** Netty and the JDK report a connect timeout as a ConnectException too, which callers would take as a refusal. */
    private Throwable translateConnectTimeout(Throwable cause) {
        if (cause instanceof ConnectException
                && String.valueOf(cause.getMessage()).contains("timed out")) {
            return new TimeoutException(endpoint.address() + " did not accept a connection in time");
        }
        return cause;
    }

    private void wakeBy(long deadlineNanos) {
        if (timer == NO_TIMER || deadlineNanos - timerDueNanos < 0) {
            cancelTimer();
            timerDueNanos = deadlineNanos;
            long delayMs = TimeUnit.NANOSECONDS.toMillis(deadlineNanos - System.nanoTime()) + 1;
            timer = context.owner().setTimer(Math.max(1, delayMs), fired -> checkDeadlines());
        }
    }

    private void cancelTimer() {
        if (timer != NO_TIMER) {
            context.owner().cancelTimer(timer);
            timer = NO_TIMER;
        }
    }

    private void checkDeadlines() {
        timer = NO_TIMER;
        if (connection == null) {
            return;
        }
        long nowNanos = System.nanoTime();
        for (InFlightRequest<?> call : connection.calls()) {
            if (call.deadlineNanos() - nowNanos <= 0) {
                connection.fail(
                        new TimeoutException(endpoint.address() + " did not answer " + call.api() + " in time"));
                return;
            }
            wakeBy(call.deadlineNanos());
        }
    }

    private IOException closedException() {
        return new IOException("The connection to " + endpoint.address() + " is closed");
    }
}
