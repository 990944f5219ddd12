package dev.klamm.faults;

import dev.klamm.testing.ChildProcess;
import dev.klamm.testing.ClassArchive;
import dev.klamm.testing.KlammSystem;
import dev.klamm.testing.Ports;
import dev.klamm.testing.ProcessCluster;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Three brokers and their surroundings, with timeouts short enough for a fault to play out in seconds.
 *
 * @param zooKeeperPorts by broker id where the brokers run the ensemble
 */
record FaultClusterLayout(
        ProcessCluster cluster,
        List<Integer> dashboardPorts,
        List<Integer> zooKeeperPorts,
        Optional<ChildProcess> externalZooKeeper,
        Optional<LinkProxies> links) {
    enum Kind {
        /** Each broker runs a member of ZooKeeper, and a dead broker's port refuses connections. */
        EMBEDDED,
        /** ZooKeeper is a process of its own, and brokers reach each other through {@link LinkProxies}. */
        EXTERNAL
    }

    static final int BROKERS = 3;
    static final Duration SESSION = Duration.ofSeconds(6);

    /** These processes live for seconds on shared cores, so the optimising compiler would only be in the way. */
    private static final List<String> JVM_FLAGS = Stream.concat(
                    Stream.of("-ea", "-Xmx256m", "-XX:TieredStopAtLevel=1"), ClassArchive.jvmFlags().stream())
            .toList();

    private static final KlammSystem KLAMM = new KlammSystem(
            JVM_FLAGS,
            List.of(
                    "zookeeper.session.timeout.ms=" + SESSION.toMillis(),
                    "zookeeper.connection.timeout.ms=60000",
                    "failure.detection.timeout.ms=2000",
                    "replica.lag.time.max.ms=4000",
                    "leader.imbalance.check.interval.seconds=5",
                    "min.insync.replicas=2",
                    "offsets.topic.num.partitions=3",
                    "transaction.state.log.num.partitions=3",
                    "share.coordinator.state.topic.num.partitions=3",
                    "group.share.min.heartbeat.interval.ms=500",
                    "group.share.heartbeat.interval.ms=500",
                    "group.initial.rebalance.delay.ms=0"));

    static FaultClusterLayout of(Kind kind, Path directory) throws IOException {
        return switch (kind) {
            case EMBEDDED -> embedded(directory);
            case EXTERNAL -> external(directory);
        };
    }

    private static FaultClusterLayout embedded(Path directory) {
        List<Integer> dashboardPorts = Ports.free(BROKERS);
        List<Integer> zooKeeperPorts = Ports.free(BROKERS);
        String ensemble = KlammSystem.ensemble(zooKeeperPorts);
        List<ProcessCluster.Node> brokers = new ArrayList<>();
        for (int id = 0; id < BROKERS; id++) {
            int port = Ports.free();
            List<String> settings = List.of(
                    "listeners=PLAINTEXT://127.0.0.1:" + port, "dashboard.port=" + dashboardPorts.get(id), ensemble);
            brokers.add(KLAMM.broker(directory, id, port, settings));
        }
        ProcessCluster cluster = new ProcessCluster(directory, brokers, List.of(), zooKeeperPorts);
        return new FaultClusterLayout(cluster, dashboardPorts, zooKeeperPorts, Optional.empty(), Optional.empty());
    }

    private static FaultClusterLayout external(Path directory) throws IOException {
        List<Integer> dashboardPorts = Ports.free(BROKERS);
        int zooKeeperPort = Ports.free();
        LinkProxies links = new LinkProxies();
        List<ProcessCluster.Node> brokers = new ArrayList<>();
        for (int id = 0; id < BROKERS; id++) {
            int port = Ports.free();
            int peerPort = Ports.free();
            String listeners = "listeners=CLIENTS://127.0.0.1:" + port + ",PEERS://127.0.0.1:";
            List<String> settings = List.of(
                    listeners + peerPort,
                    "advertised." + listeners + links.proxy(id, peerPort),
                    "listener.security.protocol.map=CLIENTS:PLAINTEXT,PEERS:PLAINTEXT",
                    "inter.broker.listener.name=PEERS",
                    "dashboard.port=" + dashboardPorts.get(id),
                    "zookeeper.connect=127.0.0.1:" + zooKeeperPort);
            brokers.add(KLAMM.broker(directory, id, port, settings));
        }
        ChildProcess zooKeeper = zooKeeper(directory, zooKeeperPort);
        ProcessCluster cluster = new ProcessCluster(directory, brokers, List.of(zooKeeper), List.of(zooKeeperPort));
        return new FaultClusterLayout(
                cluster, dashboardPorts, List.of(zooKeeperPort), Optional.of(zooKeeper), Optional.of(links));
    }

    private static ChildProcess zooKeeper(Path directory, int port) throws IOException {
        Path config = ZooKeeperConfigFile.write(directory, port);
        List<String> command = new ArrayList<>(List.of(ChildProcess.JAVA));
        command.addAll(JVM_FLAGS);
        command.addAll(
                List.of("-cp", KlammSystem.JAR, "org.apache.zookeeper.server.ZooKeeperServerMain", config.toString()));
        return new ChildProcess(command, directory.resolve("zookeeper.log"));
    }
}
