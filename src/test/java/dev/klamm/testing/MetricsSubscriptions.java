package dev.klamm.testing;

import static org.awaitility.Awaitility.await;

import dev.klamm.protocol.Apis;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.message.GetTelemetrySubscriptionsRequestData;
import org.apache.kafka.common.utils.Utils;

/** Subscribes to clients' metrics. */
public final class MetricsSubscriptions {
    private MetricsSubscriptions() {}

    /**
     * Has the clients whose ids match push five times a second. Returns once the brokers at these addresses know,
     * since a client that asked sooner would not ask again for five minutes.
     */
    public static void subscribe(Admin admin, String bootstrapServers, String clientIds, String prefixes) {
        List<AlterConfigOp> settings = Stream.of(
                        new ConfigEntry("metrics", prefixes),
                        new ConfigEntry("interval.ms", "200"),
                        new ConfigEntry("match", "client_id=" + clientIds + "|" + WireClient.CLIENT_ID))
                .map(entry -> new AlterConfigOp(entry, AlterConfigOp.OpType.SET))
                .toList();
        var resource = new ConfigResource(ConfigResource.Type.CLIENT_METRICS, "test");
        AclCluster.done(
                admin.incrementalAlterConfigs(Map.of(resource, settings)).all());
        for (String address : bootstrapServers.split(",", -1)) {
            try (var probe = new WireClient(Utils.getPort(address))) {
                await().atMost(Clients.TIMEOUT)
                        .pollInterval(Duration.ofMillis(5))
                        .until(() -> !probe.send(
                                        Apis.GET_TELEMETRY_SUBSCRIPTIONS, new GetTelemetrySubscriptionsRequestData())
                                .requestedMetrics()
                                .isEmpty());
            }
        }
    }
}
