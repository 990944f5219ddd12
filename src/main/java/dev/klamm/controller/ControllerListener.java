package dev.klamm.controller;

/** What the rest of the broker hears from its {@link ControllerNode}. Called on that thread, so it must not block. */
public interface ControllerListener {
    /**
     * This broker may be missing news of its roles: it suspects the controller, or there is none. While a suspicion
     * lasts, the call is repeated once every {@code failure.detection.timeout.ms}.
     */
    void onControllerLost();

    void onEvent(ClusterEvent event);
}
