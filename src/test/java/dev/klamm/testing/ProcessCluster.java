package dev.klamm.testing;

import static java.util.stream.Collectors.joining;

import dev.klamm.protocol.Apis;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.retry.RetryNTimes;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.MetadataRequestData.MetadataRequestTopic;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.utils.Utils;
import org.awaitility.Awaitility;
import org.jspecify.annotations.Nullable;

/**
 * The processes of one {@link BrokerSystem}. A broker's id is its index in the list. Closing deletes the data and keeps
 * the processes' output.
 */
public final class ProcessCluster implements AutoCloseable {
    public record Node(int port, Path data, ChildProcess process) {
        /** Sends a Metadata request to this broker. */
        public MetadataResponseData metadata(String... topics) throws IOException {
            var request = new MetadataRequestData()
                    .setAllowAutoTopicCreation(false)
                    .setTopics(Stream.of(topics)
                            .map(topic -> new MetadataRequestTopic().setName(topic))
                            .toList());
            try (var client = new WireClient(new BlockingConnection(port))) {
                return client.send(Apis.METADATA, METADATA_VERSION, request);
            } catch (UncheckedIOException e) {
                throw e.getCause();
            }
        }
    }

    /** A version that Klamm and every release of Kafka in these tests support. */
    private static final int METADATA_VERSION = 12;

    private static final Duration TIMEOUT = Duration.ofSeconds(90);

    private final Path directory;
    private final List<Node> brokers;
    private final List<ChildProcess> processes;
    private final List<Integer> zooKeeperPorts;
    private @Nullable Admin admin;

    /** @param zooKeeperPorts empty for a system without ZooKeeper */
    public ProcessCluster(
            Path directory, List<Node> brokers, List<ChildProcess> otherServers, List<Integer> zooKeeperPorts) {
        this.directory = directory;
        this.brokers = brokers;
        this.zooKeeperPorts = zooKeeperPorts;
        this.processes = Stream.concat(otherServers.stream(), brokers.stream().map(Node::process))
                .toList();
    }

    public void launch() {
        processes.forEach(ChildProcess::start);
    }

    public List<Node> brokers() {
        return brokers;
    }

    /** The brokers and any other servers. */
    public List<ChildProcess> processes() {
        return processes;
    }

    public Path directory() {
        return directory;
    }

    public String bootstrapServers() {
        return addresses(brokers.stream().map(Node::port));
    }

    /** A started client, which the caller closes. */
    public CuratorFramework connectToZooKeeper() {
        CuratorFramework client = CuratorFrameworkFactory.builder()
                .connectString(addresses(zooKeeperPorts.stream()))
                .ensembleTracker(false)
                .sessionTimeoutMs(4000) // The client leaves a frozen member after two thirds of this.
                .connectionTimeoutMs(4000)
                .retryPolicy(new RetryNTimes(60, 500))
                .build();
        client.start();
        return client;
    }

    public Admin admin() {
        if (admin == null) {
            admin = Admin.create(Map.of("bootstrap.servers", bootstrapServers()));
        }
        return admin;
    }

    public int controllerId() throws Exception {
        // Without ZooKeeper, Kafka names a random broker as the controller to its clients.
        return zooKeeperPorts.isEmpty()
                ? admin().describeMetadataQuorum().quorumInfo().get().leaderId()
                : admin().describeCluster().controller().get().id();
    }

    /** Waits until every broker sees all the others, and all replicas of the given topics in sync. */
    public void awaitWhole(String... topics) {
        await("a whole cluster", Duration.ofMillis(100), () -> {
            for (Node node : brokers) {
                if (!isWhole(node.metadata(topics))) {
                    return false;
                }
            }
            return true;
        });
    }

    /** Polls the condition, for which a failed connection means "not yet". */
    public void await(String what, Duration interval, Callable<Boolean> condition) {
        Awaitility.await(what + " (the logs are in " + directory + ")")
                .pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(interval)
                .atMost(TIMEOUT)
                .ignoreExceptionsInstanceOf(IOException.class)
                .failFast(
                        "Every broker has ended. The logs are in " + directory + ".",
                        () -> brokers.stream().noneMatch(node -> node.process().isAlive()))
                .until(condition);
    }

    /** Stops the brokers with SIGTERM, which lets a profiler write its recording. */
    public void stopBrokers() {
        brokers.forEach(node -> node.process().terminate());
    }

    public void kill() {
        if (admin != null) {
            admin.close(Duration.ZERO);
        }
        processes.forEach(ChildProcess::kill);
    }

    @Override
    public void close() throws IOException {
        kill();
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
