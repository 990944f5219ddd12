package dev.klamm.faults;

import static dev.klamm.faults.FaultFixture.TOPIC;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.testing.Clients;
import dev.klamm.testing.ProcessCluster;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.AcknowledgeType;
import org.apache.kafka.clients.consumer.KafkaShareConsumer;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.UnsupportedVersionException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.utils.Utils;

/** Share consumers that accept, release and reject a {@link VerifyingProducer}'s records, and check what they are given. */
final class VerifyingShareGroup implements AutoCloseable {
    static final String GROUP = "workers";
    static final String DEAD_LETTERS = "dlq.records";
    private static final int MEMBERS = 8;

    private record Position(int partition, long offset) {}

    private final ProcessCluster cluster;
    private final Queue<String> violations = new ConcurrentLinkedQueue<>();
    private final Set<Position> processed = ConcurrentHashMap.newKeySet();
    private final Map<Position, Long> confirmedNanos = new ConcurrentHashMap<>();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<Future<?>> members = new ArrayList<>();
    private volatile boolean stopped;

    VerifyingShareGroup(ProcessCluster cluster) throws Exception {
        this.cluster = cluster;
        var letters = new NewTopic(DEAD_LETTERS, 1, (short) FaultClusterLayout.BROKERS)
                .configs(Map.of("errors.deadletterqueue.group.enable", "true"));
        awaitAccepted(
                "the dead-letter topic",
                admin -> admin.createTopics(List.of(letters)).all());
        List<AlterConfigOp> settings = Map.of(
                        "share.auto.offset.reset", "earliest",
                        "share.record.lock.duration.ms", "15000",
                        "errors.deadletterqueue.topic.name", DEAD_LETTERS,
                        "errors.deadletterqueue.copy.record.enable", "true")
                .entrySet()
                .stream()
                .map(each ->
                        new AlterConfigOp(new ConfigEntry(each.getKey(), each.getValue()), AlterConfigOp.OpType.SET))
                .toList();
        var group = new ConfigResource(ConfigResource.Type.GROUP, GROUP);
        awaitAccepted(
                "the group's settings",
                admin -> admin.incrementalAlterConfigs(Map.of(group, settings)).all());
        IntStream.range(0, MEMBERS).forEach(each -> members.add(threads.submit(this::keepWorking)));
    }

    /** A broker of an earlier release refuses the change, and a client may pick one. */
    private void awaitAccepted(String what, Function<Admin, KafkaFuture<Void>> change) {
        await(what + " to be accepted", () -> {
            try (Admin admin = new Clients(cluster.bootstrapServers()).admin()) {
                return change.apply(admin)
                        .toCompletionStage()
                        .handle((done, refusal) -> refusal == null)
                        .toCompletableFuture()
                        .get();
            }
        });
    }

    /** Waits until each partition has had an acknowledgement confirmed since this call. */
    void awaitProgress() {
        long sinceNanos = System.nanoTime();
        await(
                "acknowledgements in every partition",
                () -> confirmedNanos.entrySet().stream()
                                .filter(each -> each.getValue() > sinceNanos)
                                .map(each -> each.getKey().partition)
                                .distinct()
                                .count()
                        == FaultFixture.PARTITIONS);
    }

    /** Waits until each record below these offsets has been accepted, or rejected and written to the dead-letter topic. */
    void verify(List<Long> ends) {
        List<Position> all = IntStream.range(0, ends.size())
                .boxed()
                .flatMap(partition ->
                        LongStream.range(0, ends.get(partition)).mapToObj(offset -> new Position(partition, offset)))
                .toList();
        await("every record to be processed", () -> processed.containsAll(all));
        List<String> rejected = all.stream()
                .filter(VerifyingShareGroup::isRejected)
                .map(each -> new String(VerifyingProducer.valueOf(each.partition, each.offset), UTF_8))
                .toList();
        assertThat(rejected).isNotEmpty();
        await(
                "every dead letter",
                () -> new Clients(cluster.bootstrapServers())
                        .read(DEAD_LETTERS, 0)
                        .containsAll(rejected));
    }

    @Override
    public void close() {
        stopped = true;
        threads.shutdownNow();
    }

    private void await(String what, Callable<Boolean> condition) {
        cluster.await(what, Duration.ofMillis(100), () -> {
            assertThat(violations).isEmpty();
            for (Future<?> member : members) {
                if (member.isDone()) {
                    member.get();
                }
            }
            return condition.call();
        });
    }

    private Void keepWorking() throws InterruptedException {
        Map<String, Object> settings = Map.of(
                "bootstrap.servers", cluster.bootstrapServers(),
                "group.id", GROUP,
                "share.acknowledgement.mode", "explicit",
                "metadata.max.age.ms", 1000,
                "default.api.timeout.ms", 2000,
                "retry.backoff.max.ms", 200,
                "reconnect.backoff.max.ms", 200);
        while (!stopped) {
            var consumer = new KafkaShareConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer());
            try {
                consumer.subscribe(List.of(TOPIC));
                work(consumer);
            } catch (UnsupportedVersionException earlierRelease) {
                Thread.sleep(500);
            } finally {
                Utils.closeQuietly(() -> consumer.close(Duration.ZERO), "a share consumer");
            }
        }
        return null;
    }

    private void work(KafkaShareConsumer<byte[], byte[]> consumer) {
        long askedNanos = System.nanoTime(); // The next records were not fetched before this.
        while (!stopped) {
            long pollNanos = System.nanoTime();
            var records = consumer.poll(Duration.ofMillis(100));
            List<Position> finished = new ArrayList<>();
            for (var record : records) {
                var position = new Position(record.partition(), record.offset());
                if (confirmedNanos.getOrDefault(position, Long.MAX_VALUE) < askedNanos) {
                    violations.add(position + " was delivered after its acknowledgement was confirmed.");
                } else if (!Arrays.equals(
                        record.value(), VerifyingProducer.valueOf(position.partition, position.offset))) {
                    violations.add(position + " has another value.");
                }
                if (position.offset % 10 == 3 && record.deliveryCount().orElseThrow() == 1) {
                    consumer.acknowledge(record, AcknowledgeType.RELEASE);
                } else {
                    consumer.acknowledge(
                            record, isRejected(position) ? AcknowledgeType.REJECT : AcknowledgeType.ACCEPT);
                    finished.add(position);
                }
            }
            processed.addAll(finished);
            if (!records.isEmpty()) {
                askedNanos = pollNanos;
                consumer.commitSync()
                        .forEach((partition, failure) -> finished.stream()
                                .filter(each -> failure.isEmpty() && each.partition == partition.partition())
                                .forEach(each -> confirmedNanos.putIfAbsent(each, System.nanoTime())));
            }
        }
    }

    private static boolean isRejected(Position position) {
        return position.offset % 17 == 0;
    }
}
