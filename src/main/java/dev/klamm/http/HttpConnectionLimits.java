package dev.klamm.http;

import io.vertx.core.Vertx;
import io.vertx.core.http.HttpConnection;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Bounds the HTTP server's connections in number and in time. An idle timeout alone would not: a byte now and then
 * defeats it, and the sockets come out of the open files that the logs need. For use on the server's event loop.
 */
final class HttpConnectionLimits {
    private final Vertx vertx;
    private final int maxConnections;
    private final long firstRequestMs;
    private final long nextRequestMs;
    /** The timer that closes each, in the order of their last requests. */
    private final Map<HttpConnection, Long> deadlines = new LinkedHashMap<>();

    /**
     * Sets the limits.
     *
     * @param firstRequestMs the time for the headers of a connection's first request
     * @param nextRequestMs the time from a request's headers to the next one's, which covers its body and its answer
     */
    HttpConnectionLimits(Vertx vertx, int maxConnections, long firstRequestMs, long nextRequestMs) {
        this.vertx = vertx;
        this.maxConnections = maxConnections;
        this.firstRequestMs = firstRequestMs;
        this.nextRequestMs = nextRequestMs;
    }

    /** A new connection displaces the one that has been quiet for longest, so that a health check always gets in. */
    void onOpened(HttpConnection connection) {
        if (deadlines.size() >= maxConnections) {
            close(deadlines.keySet().iterator().next());
        }
        connection.closeHandler(closed -> forget(connection));
        closeAfter(firstRequestMs, connection);
    }

    void onRequest(HttpConnection connection) {
        if (forget(connection)) {
            closeAfter(nextRequestMs, connection);
        }
    }

    private void closeAfter(long delayMs, HttpConnection connection) {
        deadlines.put(connection, vertx.setTimer(delayMs, timer -> close(connection)));
    }

    private void close(HttpConnection connection) {
        forget(connection);
        connection.close();
    }

    private boolean forget(HttpConnection connection) {
        Long timer = deadlines.remove(connection);
        if (timer != null) {
            vertx.cancelTimer(timer);
        }
        return timer != null;
    }
}
