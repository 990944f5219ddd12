package dev.klamm.network;

/** What a handler may know about a request besides its body. For use on the connection's event loop. */
public interface RequestContext {
    short version();

    /** Empty where the client sent none. */
    String clientId();

    ClientConnection connection();

    /**
     * Keeps the request's bytes, which its record batches alias, beyond the call of the handler. They count as in
     * flight until the result is run, once, on the connection's event loop.
     */
    Runnable holdFrame();

    /** Whether the client is over a quota. The connection delays it; a fetch must return empty, and at once. */
    default boolean isThrottled() {
        return false;
    }

    /** Sends nothing for this request. Its future still orders the requests after it. */
    void omitResponse();
}
