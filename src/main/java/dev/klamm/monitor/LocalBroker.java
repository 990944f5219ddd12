package dev.klamm.monitor;

import dev.klamm.bus.ClusterBus;
import dev.klamm.config.BrokerConfig;
import dev.klamm.group.GroupCoordinator;
import dev.klamm.group.ShareProgressReader;
import dev.klamm.log.dir.LogManager;
import dev.klamm.metadata.BrokerIdentity;
import dev.klamm.metadata.ClusterImage;
import dev.klamm.metadata.MetadataCache;
import dev.klamm.metrics.ClientTraffic;
import dev.klamm.metrics.Metrics;
import dev.klamm.metrics.TopicTraffic;
import dev.klamm.network.ConnectionSummary;
import dev.klamm.partition.ReplicaStatus;
import dev.klamm.peer.Peers;
import dev.klamm.protocol.Mirrors;
import dev.klamm.telemetry.TelemetryStore;
import dev.klamm.zookeeper.EnsembleAdmin;
import dev.klamm.zookeeper.ZooKeeperClient;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * The parts of the broker that the monitor and the dashboard read. They change nothing directly: every change is a
 * Kafka request over {@code peers}. The futures may complete on any thread.
 */
public record LocalBroker(
        BrokerConfig config,
        BrokerIdentity identity,
        MetadataCache metadata,
        Metrics metrics,
        TopicTraffic traffic,
        ClientTraffic clientTraffic,
        TelemetryStore telemetry,
        ClusterBus bus,
        Timeline timeline,
        Peers peers,
        Function<Context, ZooKeeperClient> zooKeeper,
        EnsembleAdmin ensemble,
        Supplier<Optional<String>> zooKeeperFault,
        Supplier<Optional<String>> zooKeeperWarning,
        Supplier<Map<String, X509Certificate>> certificates,
        LogManager logs,
        Supplier<Future<List<ReplicaStatus>>> replicas,
        Supplier<Future<List<ConnectionSummary>>> connections,
        GroupCoordinator groups,
        ShareProgressReader shareProgress,
        Supplier<Future<Mirrors.Response>> mirrors) {

    public int id() {
        return identity.id();
    }

    public ClusterImage image() {
        return metadata.image();
    }
}
