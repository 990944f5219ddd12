package dev.klamm.peer;

import dev.klamm.metadata.ClusterImage;
import dev.klamm.metadata.Endpoint;
import dev.klamm.protocol.Api;
import io.vertx.core.Future;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;

/** Sends requests to this cluster's brokers, on one connection to each. Confined to one loop. Nothing is retried. */
public final class InterBrokerCalls {
    private final Supplier<ClusterImage> image;
    private final String listener;
    private final Function<Endpoint, Peer> connect;
    private final long timeoutMs;
    private final Map<Endpoint, Peer> peers = new LinkedHashMap<>();
    private boolean closed;

    public InterBrokerCalls(
            Supplier<ClusterImage> image, String listener, Function<Endpoint, Peer> connect, long timeoutMs) {
        this.image = image;
        this.listener = listener;
        this.connect = connect;
        this.timeoutMs = timeoutMs;
    }

    public <Q, R> Future<R> send(int broker, Api<Q, R> api, Q request) {
        Endpoint endpoint = image.get().endpoint(broker, listener);
        if (endpoint == null || closed) {
            return Future.failedFuture("Broker " + broker + " is not live.");
        }
        // A failed connection is dropped, so that none stays for an address that is no longer used.
        Peer peer = peers.computeIfAbsent(endpoint, connect);
        return peer.send(api, api.latestVersion(), request, timeoutMs).andThen(outcome -> {
            if (outcome.failed() && peers.remove(endpoint, peer)) {
                peer.close();
            }
        });
    }

    public void close() {
        closed = true;
        List.copyOf(peers.values()).forEach(Peer::close);
    }
}
