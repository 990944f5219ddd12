package dev.klamm.peer;

import dev.klamm.metadata.Endpoint;
import io.vertx.core.Context;

/** Opens lines to other brokers' inter-broker listeners. */
public interface Peers {
    Peer open(Context context, Endpoint endpoint, String clientId);
}
