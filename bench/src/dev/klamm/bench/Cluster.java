package dev.klamm.bench;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.utils.Utils;
import org.awaitility.Awaitility;
import org.jspecify.annotations.Nullable;

/** The processes of one system. A broker's id is its place in the list. Closing deletes the data and keeps the logs. */
final class Cluster implements AutoCloseable {
    record Broker(int port, Path data, ServerProcess process) {}

    private static final Duration PATIENCE = Duration.ofMinutes(2);

    private final Path directory;
    private final List<Broker> brokers;
    private final List<ServerProcess> processes;
    private final List<Integer> zooKeeperPorts;
    private @Nullable Admin admin;

    /** @param zooKeeperPorts empty for a system without ZooKeeper */
    Cluster(Path directory, List<Broker> brokers, List<ServerProcess> otherServers, List<Integer> zooKeeperPorts) {
        this.directory = directory;
        this.brokers = brokers;
        this.zooKeeperPorts = zooKeeperPorts;
        this.processes = Stream.concat(otherServers.stream(), brokers.stream().map(Broker::process))
                .toList();
    }

    void launch() {
        processes.forEach(ServerProcess::start);
    }

    List<Broker> brokers() {
        return brokers;
    }

    Path directory() {
        return directory;
    }

    Usage usage() {
        return new Usage(processes);
    }

    String bootstrapServers() {
        return addresses(brokers.stream().map(Broker::port));
    }

    String zooKeeperConnect() {
        return addresses(zooKeeperPorts.stream());
    }

    Admin admin() {
        if (admin == null) {
            admin = Admin.create(Map.of("bootstrap.servers", bootstrapServers()));
        }
        return admin;
    }

    int controllerId() throws Exception {
        // Without ZooKeeper, Kafka names a random broker as the controller to its clients.
        return zooKeeperPorts.isEmpty()
                ? admin().describeMetadataQuorum().quorumInfo().get().leaderId()
                : admin().describeCluster().controller().get().id();
    }

    /** Waits until every broker sees all the others, and all replicas of the given topics in sync. */
    void awaitWhole(String... topics) {
        await("a whole cluster", Duration.ofMillis(100), () -> {
            for (Broker broker : brokers) {
                try (Connection connection = new Connection(broker.port())) {
                    if (!isWhole(connection.metadata(false, topics))) {
                        return false;
                    }
                }
            }
            return true;
        });
    }

    /** Polls the condition, for which a failed connection means "not yet". */
    void await(String what, Duration interval, Callable<Boolean> condition) {
        Awaitility.await(what + " (the logs are in " + directory + ")")
                .pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(interval)
                .atMost(PATIENCE)
                .ignoreExceptionsInstanceOf(IOException.class)
                .failFast(
                        "Every broker has ended. The logs are in " + directory + ".",
                        () -> brokers.stream()
                                .noneMatch(broker -> broker.process().isAlive()))
                .until(condition);
    }

    /** Ends the brokers in good order, which lets a profiler write its recording. */
    void stopBrokers() {
        brokers.forEach(broker -> broker.process().stop());
    }

    @Override
    public void close() throws IOException {
        if (admin != null) {
            admin.close(Duration.ZERO);
        }
        processes.forEach(ServerProcess::kill);
        Utils.delete(directory.resolve("data").toFile());
    }

    private boolean isWhole(MetadataResponseData metadata) {
        return metadata.brokers().size() == brokers.size()
                && metadata.topics().stream()
                        .allMatch(topic -> topic.errorCode() == 0
                                && topic.partitions().stream()
                                        .allMatch(partition -> partition.leaderId() >= 0
                                                && partition.isrNodes().size() == brokers.size()));
    }

    private static String addresses(Stream<Integer> ports) {
        return ports.map(port -> "127.0.0.1:" + port).collect(joining(","));
    }
}
