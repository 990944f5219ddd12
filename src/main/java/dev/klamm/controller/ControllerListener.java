package dev.klamm.controller;

import dev.klamm.controller.term.ClusterEvent;
import io.vertx.core.Future;

/** What the rest of the broker hears from its {@link ControllerNode}. Called on that thread, so it must not block. */
public interface ControllerListener {
    /**
     * This broker may be missing news of its roles: it suspects the controller, or there is none. While a suspicion
     * lasts, the call is repeated once every {@code failure.detection.timeout.ms}.
     */
    void onControllerLost();

    /** Completes once each of this broker's leaders has read its stored state, and stepped down if it was replaced. */
    Future<Void> verifyRoles();

    void onEvent(ClusterEvent event);
}
