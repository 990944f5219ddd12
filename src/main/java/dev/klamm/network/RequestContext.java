package dev.klamm.network;

/** What a handler may know about a request besides its body. For use on the connection's event loop. */
public interface RequestContext {
    short version();

    /** Empty where the client sent none. */
    String clientId();

    ClientConnection connection();

    /**
     * Keeps the request's buffer, which its record batches point into, valid after the handler returns. Run the result
     * once, on the connection's event loop, to release it. Until then it counts as request memory.
     */
    Runnable holdFrame();

    /** Whether the client is over a quota. The connection delays it; a fetch must return empty, and at once. */
    default boolean isThrottled() {
        return false;
    }

    /** Sends nothing for this request. Its future still orders the requests after it. */
    void omitResponse();
}
