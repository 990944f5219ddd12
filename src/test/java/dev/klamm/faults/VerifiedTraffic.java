package dev.klamm.faults;

import static java.util.function.Function.identity;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.testing.Clients;
import dev.klamm.testing.ProcessCluster;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.utils.Utils;

/**
 * The load on one cluster: a {@link VerifyingProducer}, a {@link VerifyingConsumerGroup}, and {@link TransferProducer}s
 * with their {@link TransferChecker}.
 */
final class VerifiedTraffic implements AutoCloseable {
    /** Transactional ids and groups, one for each of the three partitions of either coordinator. */
    static final List<String> TRANSACTIONAL_IDS = List.of("a", "b", "c");

    private static final int TRANSACTION_TIMEOUT_MS = 60_000;

    private final ProcessCluster cluster;
    private final Queue<String> violations = new ConcurrentLinkedQueue<>();
    private final List<TransferProducer> transferProducers = new ArrayList<>();
    private final VerifyingProducer writer;
    private final VerifyingConsumerGroup consumers;
    private final TransferChecker checker;

    VerifiedTraffic(ProcessCluster cluster) throws Exception {
        this.cluster = cluster;
        Map<String, String> smallSegments = Map.of("segment.bytes", "32768");
        cluster.admin()
                .createTopics(List.of(
                        new NewTopic(FaultFixture.TOPIC, FaultFixture.PARTITIONS, (short) FaultClusterLayout.BROKERS)
                                .configs(smallSegments),
                        new NewTopic(TransferChecker.TOPIC, TransferChecker.ACCOUNTS, (short)
                                        FaultClusterLayout.BROKERS)
                                .configs(smallSegments)))
                .all()
                .get();
        cluster.awaitWhole(FaultFixture.TOPIC, TransferChecker.TOPIC);
        String servers = cluster.bootstrapServers();
        writer = new VerifyingProducer(servers, violations::add);
        consumers = new VerifyingConsumerGroup(servers, violations::add);
        checker = new TransferChecker(servers);
        for (String id : TRANSACTIONAL_IDS) {
            try (var consumer = new Clients(servers).consumer(Map.of("group.id", id))) {
                transferProducers.add(new TransferProducer(
                        checker, consumer.groupMetadata(), servers, TRANSACTION_TIMEOUT_MS, violations::add));
            }
        }
    }

    /** Waits until every partition and every transactional producer has completed work that began after this call. */
    void awaitProgress() {
        List<Long> sent = writer.sent();
        Map<TransferProducer, Long> commits =
                transferProducers.stream().collect(toMap(identity(), TransferProducer::commits));
        await(
                "the group to read new records",
                () -> IntStream.range(0, FaultFixture.PARTITIONS)
                        .allMatch(partition -> consumers.read().get(partition) > sent.get(partition)));
        await(
                "every transactional producer to commit",
                () -> transferProducers.stream()
                        .allMatch(transferProducer -> transferProducer.commits() > commits.get(transferProducer) + 1));
    }

    /** Ends the work, and checks that nothing was lost, doubled or reordered. */
    void verify() throws Exception {
        writer.pause();
        await("every write to be acknowledged", () -> writer.acknowledged().equals(writer.sent()));
        await("the group to read everything", () -> consumers.read().equals(writer.sent()));
        for (int partition = 0; partition < FaultFixture.PARTITIONS; partition++) {
            assertThat(new ReplicaOnDisk(cluster.brokers().get(0), partition).checkedLeaderEpochs())
                    .isEqualTo(consumers.leaderEpochs(partition));
        }
        consumers.close();
        for (TransferProducer transferProducer : transferProducers) {
            transferProducer.close();
            try (var successor =
                    new Clients(cluster.bootstrapServers()).producer(Map.of("transactional.id", transferProducer.id))) {
                successor.initTransactions();
            }
        }
        cluster.admin()
                .listOffsets(TransferChecker.PARTITIONS.stream().collect(toMap(identity(), any -> OffsetSpec.latest())))
                .all()
                .get()
                .forEach((partition, end) ->
                        await("the stable offset of " + partition, () -> checker.hasReadUpTo(partition, end.offset())));
        checker.verify();
        for (String id : TRANSACTIONAL_IDS) {
            var offsets = cluster.admin()
                    .listConsumerGroupOffsets(id, new ListConsumerGroupOffsetsOptions().requireStable(true))
                    .partitionsToOffsetAndMetadata()
                    .get();
            assertThat(offsets.get(TransferChecker.PROGRESS).offset()).isEqualTo(checker.lastTransferOf(id));
        }
    }

    /** Looks up timestamps throughout the logs, whose time indexes were written partly by Kafka and partly by Klamm. */
    void verifyTimeIndexes() throws Exception {
        for (int index = 0; index < FaultFixture.PARTITIONS; index++) {
            var partition = new TopicPartition(FaultFixture.TOPIC, index);
            List<Long> times = new ArrayList<>();
            MemoryRecords.readableRecords(
                            ByteBuffer.wrap(new ReplicaOnDisk(cluster.brokers().get(0), index).bytes()))
                    .records()
                    .forEach(record -> times.add(record.timestamp()));
            for (int offset = 0; offset < times.size(); offset += 199) {
                long time = times.get(offset);
                var found = cluster.admin().listOffsets(Map.of(partition, OffsetSpec.forTimestamp(time)));
                assertThat(found.partitionResult(partition).get().offset())
                        .isEqualTo(times.stream()
                                .takeWhile(earlier -> earlier < time)
                                .count());
            }
        }
    }

    @Override
    public void close() {
        transferProducers.forEach(transferProducer -> Utils.closeQuietly(transferProducer, transferProducer.id));
        List.of(writer, consumers, checker).forEach(client -> Utils.closeQuietly(client, "a client"));
    }

    private void await(String what, Callable<Boolean> condition) {
        cluster.await(what, Duration.ofMillis(20), () -> {
            assertThat(violations).isEmpty();
            checker.read();
            return condition.call();
        });
    }
}
