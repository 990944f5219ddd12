package dev.klamm.peer;

import dev.klamm.protocol.Api;
import io.vertx.core.Future;

/** Reaches whichever broker the metadata names as the controller. */
public interface ControllerClient {
    /**
     * Sends the request once, in the latest version. It may be called on any event loop, and completes there. It fails
     * if there is no controller, no response in time, or a new controller before the response; the caller decides
     * whether to try again, as it does on NOT_CONTROLLER.
     */
    <Q, R> Future<R> send(Api<Q, R> api, Q request, long timeoutMs);
}
