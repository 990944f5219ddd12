package dev.klamm.api.telemetry;

import dev.klamm.config.ClientMetricsSubscription;
import dev.klamm.config.ClientMetricsSubscriptions;
import dev.klamm.network.ClientConnection;
import dev.klamm.network.RequestContext;
import dev.klamm.telemetry.ClientInstance;
import dev.klamm.telemetry.TelemetryClient;
import java.util.List;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/** The instance that last asked on a connection. Nothing else is held for a client that pushes no metrics. */
final class ConnectionInstance implements ClientConnection.Attachment {
    private @Nullable ClientInstance latest;

    static ClientInstance of(RequestContext context, Uuid instanceId, ClientMetricsSubscriptions subscriptions) {
        ClientConnection connection = context.connection();
        ConnectionInstance attached = connection.attachment(ConnectionInstance.class, ConnectionInstance::new);
        List<ClientMetricsSubscription> current = subscriptions.current();
        if (attached.latest == null || !attached.latest.isFor(instanceId, current)) {
            var client = new TelemetryClient(
                    instanceId,
                    connection.principal().getName(),
                    context.clientId(),
                    connection.remoteAddress().getAddress().getHostAddress(),
                    connection.remoteAddress().getPort(),
                    connection.software(),
                    connection.softwareVersion());
            attached.latest = new ClientInstance(client, current);
        }
        return attached.latest;
    }

    /** Its metrics stay, since it may connect again. */
    @Override
    public void onConnectionClosed() {}
}
