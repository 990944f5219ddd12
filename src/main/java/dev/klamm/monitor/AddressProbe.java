package dev.klamm.monitor;

import dev.klamm.metadata.Endpoint;
import dev.klamm.peer.Peer;
import dev.klamm.protocol.Apis;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.message.ApiVersionsRequestData;
import org.jspecify.annotations.Nullable;

/**
 * Calls brokers at the addresses that they advertise to each other. It leaves their other listeners alone: behind a
 * port mapping or a load balancer, those may rightly be out of a broker's reach.
 */
public final class AddressProbe {
    private static final long TIMEOUT_MS = 5000;

    public record Failure(String address, String reason) {}

    /** The failure is null if the broker responded. */
    record Outcome(@Nullable Failure failure) {}

    private record Connection(Endpoint endpoint, Peer peer) {}

    private final Context context;
    private final LocalBroker local;
    private final Map<Integer, Connection> connections = new HashMap<>();

    AddressProbe(Context context, LocalBroker local) {
        this.context = context;
        this.local = local;
    }

    /** Fails only for a broker whose address is not known. */
    Future<Outcome> call(int brokerId) {
        Endpoint endpoint = local.image().endpoint(brokerId, local.config().interBrokerListenerName());
        if (endpoint == null) {
            return Future.failedFuture("Broker " + brokerId + " has no known address.");
        }
        return peerAt(brokerId, endpoint)
                .send(Apis.API_VERSIONS, (short) 0, new ApiVersionsRequestData(), TIMEOUT_MS)
                .map(response -> new Outcome(null))
                .otherwise(cause -> new Outcome(new Failure(endpoint.address(), String.valueOf(cause.getMessage()))));
    }

    private Peer peerAt(int brokerId, Endpoint endpoint) {
        Connection connection = connections.get(brokerId);
        if (connection == null || !connection.endpoint().equals(endpoint)) {
            if (connection != null) {
                connection.peer().close();
            }
            connection =
                    new Connection(endpoint, local.peers().open(context, endpoint, "broker-" + local.id() + "-doctor"));
            connections.put(brokerId, connection);
        }
        return connection.peer();
    }
}
