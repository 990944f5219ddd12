package dev.klamm.faults;

import static java.util.function.Function.identity;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.bench.Cluster;
import dev.klamm.testing.Clients;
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

/** A {@link Writer}, its {@link Readers} and the {@link Teller}s of a {@link Bank}, all at work on one cluster. */
final class Traffic implements AutoCloseable {
    /** Transactional ids and groups, one for each of the three partitions of either coordinator. */
    static final List<String> TELLERS = List.of("a", "b", "c");

    private static final int TRANSACTION_TIMEOUT_MS = 60_000;

    private final Cluster cluster;
    private final Queue<String> violations = new ConcurrentLinkedQueue<>();
    private final List<Teller> tellers = new ArrayList<>();
    private final Writer writer;
    private final Readers readers;
    private final Bank bank;

    Traffic(Cluster cluster) throws Exception {
        this.cluster = cluster;
        Map<String, String> smallSegments = Map.of("segment.bytes", "32768");
        cluster.admin()
                .createTopics(List.of(
                        new NewTopic(Rig.TOPIC, Rig.PARTITIONS, (short) Layout.BROKERS).configs(smallSegments),
                        new NewTopic(Bank.TOPIC, Bank.ACCOUNTS, (short) Layout.BROKERS).configs(smallSegments)))
                .all()
                .get();
        cluster.awaitWhole(Rig.TOPIC, Bank.TOPIC);
        String servers = cluster.bootstrapServers();
        writer = new Writer(servers, violations::add);
        readers = new Readers(servers, violations::add);
        bank = new Bank(servers);
        for (String id : TELLERS) {
            try (var consumer = new Clients(servers).consumer(Map.of("group.id", id))) {
                tellers.add(
                        new Teller(bank, consumer.groupMetadata(), servers, TRANSACTION_TIMEOUT_MS, violations::add));
            }
        }
    }

    /** Waits until every partition and every teller has completed work that had not yet begun. */
    void awaitProgress() {
        List<Long> sent = writer.sent();
        Map<Teller, Long> commits = tellers.stream().collect(toMap(identity(), Teller::commits));
        await(
                "the group to read new records",
                () -> IntStream.range(0, Rig.PARTITIONS)
                        .allMatch(partition -> readers.read().get(partition) > sent.get(partition)));
        await(
                "every teller to commit",
                () -> tellers.stream().allMatch(teller -> teller.commits() > commits.get(teller) + 1));
    }

    /** Ends the work, and checks that nothing was lost, doubled or reordered. */
    void audit() throws Exception {
        writer.pause();
        await("every write to be acknowledged", () -> writer.acknowledged().equals(writer.sent()));
        await("the group to read everything", () -> readers.read().equals(writer.sent()));
        for (int partition = 0; partition < Rig.PARTITIONS; partition++) {
            assertThat(new Replica(cluster.brokers().get(0), partition).checkedLeaderEpochs())
                    .isEqualTo(readers.leaderEpochs(partition));
        }
        readers.close();
        for (Teller teller : tellers) {
            teller.close();
            try (var successor =
                    new Clients(cluster.bootstrapServers()).producer(Map.of("transactional.id", teller.id))) {
                successor.initTransactions();
            }
        }
        cluster.admin()
                .listOffsets(Bank.PARTITIONS.stream().collect(toMap(identity(), any -> OffsetSpec.latest())))
                .all()
                .get()
                .forEach((partition, end) ->
                        await("the stable offset of " + partition, () -> bank.hasReadUpTo(partition, end.offset())));
        bank.audit();
        for (String teller : TELLERS) {
            var offsets = cluster.admin()
                    .listConsumerGroupOffsets(teller, new ListConsumerGroupOffsetsOptions().requireStable(true))
                    .partitionsToOffsetAndMetadata()
                    .get();
            assertThat(offsets.get(Bank.PROGRESS).offset()).isEqualTo(bank.lastTransferOf(teller));
        }
    }

    /** Looks up times all over the writer's logs, whose indexes were written by whoever ran at the time. */
    void auditTimeIndexes() throws Exception {
        for (int index = 0; index < Rig.PARTITIONS; index++) {
            var partition = new TopicPartition(Rig.TOPIC, index);
            List<Long> times = new ArrayList<>();
            MemoryRecords.readableRecords(
                            ByteBuffer.wrap(new Replica(cluster.brokers().get(0), index).bytes()))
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
        tellers.forEach(teller -> Utils.closeQuietly(teller, teller.id));
        List.of(writer, readers, bank).forEach(client -> Utils.closeQuietly(client, "a client"));
    }

    private void await(String what, Callable<Boolean> condition) {
        cluster.await(what, Duration.ofMillis(20), () -> {
            assertThat(violations).isEmpty();
            bank.read();
            return condition.call();
        });
    }
}
