package dev.klamm.faults;

import dev.klamm.testing.ChildProcess;
import dev.klamm.testing.ProcessCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.utils.Utils;

/** A cluster under load from a verifying producer and consumer group, with methods to wait for progress. */
final class FaultFixture {
    static final String TOPIC = "records";
    static final int PARTITIONS = 6;

    private static final Duration POLL = Duration.ofMillis(100);
    private static final int LOG_TAIL_LINES = 120;

    private final FaultClusterLayout layout;
    private final ProcessCluster cluster;
    private final Queue<String> violations = new ConcurrentLinkedQueue<>();
    private ClusterRoles roles;
    private VerifyingProducer writer;
    private VerifyingConsumerGroup consumers;

    FaultFixture(FaultClusterLayout.Kind kind) throws IOException {
        Path all = Files.createDirectories(Path.of("target", "faults").toAbsolutePath());
        layout = FaultClusterLayout.of(kind, Files.createTempDirectory(all, kind + "-"));
        cluster = layout.cluster();
    }

    void start() throws Exception {
        cluster.launch();
        cluster.awaitWhole();
        roles = new ClusterRoles(layout);
        // Small segments, so that faults coincide with segment rolls, and truncations span segments.
        createTopic(new NewTopic(TOPIC, PARTITIONS, (short) FaultClusterLayout.BROKERS)
                .configs(Map.of("segment.bytes", "32768")));
        writer = new VerifyingProducer(cluster.bootstrapServers(), violations::add);
        consumers = new VerifyingConsumerGroup(cluster.bootstrapServers(), violations::add);
        awaitProgress();
    }

    FaultClusterLayout layout() {
        return layout;
    }

    ProcessCluster cluster() {
        return cluster;
    }

    ClusterRoles roles() {
        return roles;
    }

    VerifyingProducer writer() {
        return writer;
    }

    VerifyingConsumerGroup consumers() {
        return consumers;
    }

    ChildProcess broker(int id) {
        return cluster.brokers().get(id).process();
    }

    ReplicaOnDisk replica(int brokerId, int partition) {
        return new ReplicaOnDisk(cluster.brokers().get(brokerId), partition);
    }

    void createTopic(NewTopic topic) throws ExecutionException, InterruptedException {
        try {
            cluster.admin().createTopics(List.of(topic)).all().get();
        } catch (ExecutionException failure) {
            // The client retries a creation whose response was lost.
            if (!(failure.getCause() instanceof TopicExistsException)) {
                throw failure;
            }
        }
        cluster.awaitWhole(topic.name());
    }

    /** Waits until, in every partition, a record that has not yet been sent has been acknowledged and read. */
    void awaitProgress() {
        List<Long> before = writer.sent();
        await("writes to be acknowledged", () -> exceeds(writer.acknowledged(), before));
        await("the group to read on", () -> exceeds(consumers.read(), before));
    }

    void keepProgressingFor(Duration duration) {
        long startNanos = System.nanoTime();
        while (System.nanoTime() - startNanos < duration.toNanos()) {
            awaitProgress();
        }
        awaitProgress();
    }

    /** Fails at once if a client has reported a violation. */
    void await(String what, Callable<Boolean> condition) {
        cluster.await(what, POLL, () -> !violations.isEmpty() || condition.call());
        if (!violations.isEmpty()) {
            throw new AssertionError(violations.peek());
        }
    }

    /** Retries the lookup until it succeeds. */
    <T> T find(String what, Callable<T> lookup) {
        AtomicReference<T> result = new AtomicReference<>();
        await(what, () -> {
            result.set(lookup.call());
            return true;
        });
        return result.get();
    }

    /** How far the clients have come, and the end of each server's log. */
    String describe() throws IOException {
        StringBuilder text = new StringBuilder("The files are in " + cluster.directory() + ".\n");
        if (consumers != null) {
            text.append("Sent %s, acknowledged %s, read %s.\n"
                    .formatted(writer.sent(), writer.acknowledged(), consumers.read()));
        }
        for (ChildProcess server : cluster.processes()) {
            List<String> lines = Files.exists(server.log()) ? Files.readAllLines(server.log()) : List.of();
            text.append("\n=== %s (%s)\n".formatted(server.log().getFileName(), server.isAlive() ? "runs" : "ended"));
            text.append(String.join("\n", lines.subList(Math.max(0, lines.size() - LOG_TAIL_LINES), lines.size())));
        }
        return text.toString();
    }

    /** Ends every client and server, and leaves their files. */
    void stop() {
        Utils.closeQuietly(writer, "the writer");
        Utils.closeQuietly(consumers, "the readers");
        Utils.closeQuietly(roles, "the ZooKeeper client");
        cluster.kill();
        layout.links().ifPresent(links -> Utils.closeQuietly(links, "the links"));
    }

    private static boolean exceeds(List<Long> counts, List<Long> before) {
        return IntStream.range(0, PARTITIONS).allMatch(partition -> counts.get(partition) > before.get(partition));
    }
}
