package dev.klamm.peer;

import dev.klamm.config.BrokerConfig;
import dev.klamm.loop.BatchingLoop;
import dev.klamm.loop.Loop;
import dev.klamm.metadata.ClusterImage;
import dev.klamm.metadata.Endpoint;
import dev.klamm.metadata.MetadataCache;
import dev.klamm.protocol.Api;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Keeps one connection to the controller, on a context of its own, and closes it when the controller changes. */
public final class PeerControllerClient implements ControllerClient {
    private final Context context;
    private final Loop loop;
    private final Peers peers;
    private final MetadataCache metadata;
    private final String listener;
    private final String clientId;

    private int controllerEpoch;
    private @Nullable Endpoint endpoint;
    private @Nullable Peer peer;

    public PeerControllerClient(Vertx vertx, Peers peers, MetadataCache metadata, BrokerConfig config, int brokerId) {
        this.context = vertx.getOrCreateContext();
        this.loop = BatchingLoop.of(context);
        this.peers = peers;
        this.metadata = metadata;
        this.listener = config.interBrokerListenerName();
        this.clientId = "broker-" + brokerId + "-to-controller";
        metadata.subscribe(image -> loop.execute(this::followController));
    }

    @Override
    public <Q, R> Future<R> send(Api<Q, R> api, Q request, long timeoutMs) {
        return loop.call(() -> {
            followController();
            return peer == null
                    ? Future.failedFuture(new IOException("No controller is known"))
                    : peer.send(api, api.latestVersion(), request, timeoutMs);
        });
    }

    private void followController() {
        ClusterImage image = metadata.image();
        Endpoint current = image.endpoint(image.controllerId(), listener);
        if (image.controllerEpoch() == controllerEpoch && Objects.equals(current, endpoint)) {
            return;
        }
        if (peer != null) {
            peer.close();
        }
        controllerEpoch = image.controllerEpoch();
        endpoint = current;
        peer = current == null ? null : peers.open(context, current, clientId);
    }
}
