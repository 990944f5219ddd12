package dev.klamm.http;

import io.vertx.core.Vertx;
import io.vertx.core.http.HttpConnection;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Bounds the number and the lifetime of the HTTP server's connections, which share the open-file limit with the logs.
 * An idle timeout would not do: a client that trickles bytes never hits it. Runs on the server's event loop.
 */
final class HttpConnectionLimits {
    private final Vertx vertx;
    private final int maxConnections;
    private final long firstRequestMs;
    private final long nextRequestMs;
    /** The id of the timer that closes each connection, least recently used first. */
    private final Map<HttpConnection, Long> closeTimers = new LinkedHashMap<>();

    /**
     * Sets the limits.
     *
     * @param firstRequestMs the time for the headers of a connection's first request
     * @param nextRequestMs the time from a request's headers to the next one's, which covers its body and its response
     */
    HttpConnectionLimits(Vertx vertx, int maxConnections, long firstRequestMs, long nextRequestMs) {
        this.vertx = vertx;
        this.maxConnections = maxConnections;
        this.firstRequestMs = firstRequestMs;
        this.nextRequestMs = nextRequestMs;
    }

    /** At the limit, the least recently used connection is closed, so that a health check can always connect. */
    void onOpened(HttpConnection connection) {
        if (closeTimers.size() >= maxConnections) {
            close(closeTimers.keySet().iterator().next());
        }
        connection.closeHandler(closed -> cancelCloseTimer(connection));
        closeAfter(firstRequestMs, connection);
    }

    void onRequest(HttpConnection connection) {
        if (cancelCloseTimer(connection)) {
            closeAfter(nextRequestMs, connection);
        }
    }

    private void closeAfter(long delayMs, HttpConnection connection) {
        closeTimers.put(connection, vertx.setTimer(delayMs, timer -> close(connection)));
    }

    private void close(HttpConnection connection) {
        cancelCloseTimer(connection);
        connection.close();
    }

    private boolean cancelCloseTimer(HttpConnection connection) {
        Long timer = closeTimers.remove(connection);
        if (timer != null) {
            vertx.cancelTimer(timer);
        }
        return timer != null;
    }
}
