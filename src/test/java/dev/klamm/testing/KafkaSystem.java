package dev.klamm.testing;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.Uuid;

/**
 * Apache Kafka with the JVM flags of its start scripts: 3.x beside one ZooKeeper, 4.x with a controller in each broker.
 */
public record KafkaSystem(KafkaRelease release, List<String> brokerJvmFlags, UnaryOperator<List<String>> amend)
        implements BrokerSystem {
    /** As in the server.properties that Kafka ships for a single broker. */
    private static final List<String> ONE_REPLICA = List.of(
            "offsets.topic.replication.factor=1",
            "transaction.state.log.replication.factor=1",
            "transaction.state.log.min.isr=1",
            "share.coordinator.state.topic.replication.factor=1",
            "share.coordinator.state.topic.min.isr=1",
            "group.initial.rebalance.delay.ms=0");

    /** What Klamm does by default with three brokers. */
    private static final List<String> THREE_REPLICAS = List.of("default.replication.factor=3", "min.insync.replicas=2");

    public KafkaSystem(KafkaRelease release) {
        this(release, jvmFlags("1G"), UnaryOperator.identity());
    }

    /** For tests, which measure nothing and so can use cheaper JVM flags than production's. */
    public static KafkaSystem withJvmFlags(KafkaRelease release, List<String> brokerJvmFlags) {
        return new KafkaSystem(release, brokerJvmFlags, UnaryOperator.identity());
    }

    @Override
    public String name() {
        return "Kafka " + release.version();
    }

    @Override
    public KafkaSystem flushing() {
        return new KafkaSystem(
                release,
                brokerJvmFlags,
                settings -> Stream.concat(amend.apply(settings).stream(), Stream.of("log.flush.interval.messages=1"))
                        .toList());
    }

    @Override
    public ProcessCluster prepare(Path directory, int brokers) throws IOException {
        return release.runsOnZooKeeper() ? onZooKeeper(directory, brokers) : onKraft(directory, brokers);
    }

    @Override
    public ProcessCluster prepare(Path directory, TlsTestListener tls) throws IOException {
        return new KafkaSystem(release, brokerJvmFlags, tls::addTo).prepare(directory, 1);
    }

    private ProcessCluster onZooKeeper(Path directory, int brokers) throws IOException {
        int zooKeeperPort = Ports.free();
        Path config = Files.write(
                directory.resolve("zookeeper.properties"),
                List.of(
                        "dataDir=" + directory.resolve("data/zookeeper"),
                        "clientPort=" + zooKeeperPort,
                        "clientPortAddress=127.0.0.1",
                        "maxClientCnxns=0",
                        "admin.enableServer=false"));
        ChildProcess zooKeeper = new ChildProcess(
                release.command(
                        jvmFlags("512M"), "org.apache.zookeeper.server.quorum.QuorumPeerMain", config.toString()),
                directory.resolve("zookeeper.log"));
        List<ProcessCluster.Node> members = new ArrayList<>();
        for (int id = 0; id < brokers; id++) {
            int port = Ports.free();
            members.add(broker(
                    directory,
                    id,
                    port,
                    brokers,
                    "broker.id=" + id,
                    "listeners=PLAINTEXT://127.0.0.1:" + port,
                    "zookeeper.connect=127.0.0.1:" + zooKeeperPort));
        }
        return new ProcessCluster(directory, members, List.of(zooKeeper), List.of(zooKeeperPort));
    }

    private ProcessCluster onKraft(Path directory, int brokers) throws IOException {
        List<Integer> quorumPorts = Ports.free(brokers);
        String voters = IntStream.range(0, brokers)
                .mapToObj(id -> id + "@127.0.0.1:" + quorumPorts.get(id))
                .collect(joining(","));
        String clusterId = "--cluster-id=" + Uuid.randomUuid();
        List<ProcessCluster.Node> members = new ArrayList<>();
        for (int id = 0; id < brokers; id++) {
            int port = Ports.free();
            members.add(broker(
                    directory,
                    id,
                    port,
                    brokers,
                    "node.id=" + id,
                    "process.roles=broker,controller",
                    "controller.listener.names=CONTROLLER",
                    "controller.quorum.voters=" + voters,
                    "listeners=PLAINTEXT://127.0.0.1:%d,CONTROLLER://127.0.0.1:%d".formatted(port, quorumPorts.get(id)),
                    "advertised.listeners=PLAINTEXT://127.0.0.1:" + port));
            // Formatting comes before the launch, so Kafka's start-up time does not include it.
            List<String> format = release.command(
                    List.of("-XX:TieredStopAtLevel=1"),
                    "kafka.tools.StorageTool",
                    "format",
                    clusterId,
                    "--config=" + configOf(directory, id));
            new ChildProcess(format, directory.resolve("format.log")).runToEnd();
        }
        return new ProcessCluster(directory, members, List.of(), List.of());
    }

    private ProcessCluster.Node broker(Path directory, int id, int port, int brokers, String... own)
            throws IOException {
        Path data = directory.resolve("data/broker-" + id);
        List<String> settings = new ArrayList<>(List.of(own));
        if (brokers == 1) {
            settings.addAll(ONE_REPLICA);
        } else if (brokers >= 3) {
            settings.addAll(THREE_REPLICAS);
        }
        // Kafka would otherwise delete nothing in its first 30 seconds.
        settings.addAll(List.of("log.dirs=" + data, PROMPT_DELETION, "log.initial.task.delay.ms=100"));
        Path config = Files.write(configOf(directory, id), amend.apply(settings));
        List<String> command = release.command(brokerJvmFlags, "kafka.Kafka", config.toString());
        return new ProcessCluster.Node(
                port, data, new ChildProcess(command, directory.resolve("broker-" + id + ".log")));
    }

    private static Path configOf(Path directory, int id) {
        return directory.resolve("broker-" + id + ".properties");
    }

    private static List<String> jvmFlags(String heap) {
        return List.of(
                "-Xms" + heap,
                "-Xmx" + heap,
                "-XX:+UseG1GC",
                "-XX:MaxGCPauseMillis=20",
                "-XX:InitiatingHeapOccupancyPercent=35",
                "-XX:+ExplicitGCInvokesConcurrent",
                "-XX:MaxInlineLevel=15");
    }
}
