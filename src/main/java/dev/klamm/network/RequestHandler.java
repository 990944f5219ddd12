package dev.klamm.network;

import io.vertx.core.Future;

/** Handles one request type. One instance serves all connections, so it keeps no state of its own. */
public interface RequestHandler<Q, R> {
    /**
     * Called on the connection's event loop; the future may complete on any thread. A refusal belongs in the response.
     * A failed future is a bug, and closes the connection.
     */
    Future<R> handle(Q request, RequestContext context);

    /**
     * Whether a request may start while earlier pipelined ones still wait for their responses. Any other request starts
     * once all before it are complete, and holds back those after it.
     */
    default boolean isPipelined(short version) {
        return false;
    }
}
