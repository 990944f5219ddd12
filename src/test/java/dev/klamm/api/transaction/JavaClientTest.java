package dev.klamm.api.transaction;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.klamm.testing.Clients;
import dev.klamm.testing.LocalCluster;
import dev.klamm.testing.ZooKeeperProbe;
import dev.klamm.zookeeper.znode.Write;
import dev.klamm.zookeeper.znode.ZnodePaths;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.TransactionDescription;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.ProducerFencedException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The Java client on three brokers. It speaks transactions v2 if the cluster is finalized, and otherwise the older
 * protocol. Each test has an id, and a topic with a partition on each broker.
 */
@ParameterizedClass(name = "finalized: {0}")
@ValueSource(booleans = {true, false})
class JavaClientTest {
    private static final int PARTITIONS = 3;

    private static LocalCluster cluster;
    private static Admin admin;
    private static int testCount;

    @Parameter
    private boolean finalized;

    private String name;

    @BeforeParameterizedClassInvocation
    static void startCluster(boolean finalized) {
        cluster = LocalCluster.start(3);
        if (!finalized) {
            try (var zooKeeper = ZooKeeperProbe.of(cluster.broker(1))) {
                zooKeeper.write(Write.delete(ZnodePaths.FINALIZED, Write.ANY_VERSION));
            }
            cluster.plan().ids().forEach(cluster::restart);
            cluster.startAll();
        }
        admin = cluster.clients().admin();
    }

    @AfterParameterizedClassInvocation
    static void stopCluster() {
        admin.close();
        cluster.close();
    }

    @BeforeEach
    void createTopic() {
        name = "test-" + testCount++;
        cluster.clients().createTopic(name, PARTITIONS, 3);
    }

    @Test
    void onlyCommittedRecordsAreRead() throws Exception {
        try (var producer = started()) {
            for (int i = 0; i < 10; i++) {
                begin(producer, "v" + i);
                if (i % 3 == 0) {
                    producer.commitTransaction();
                } else {
                    producer.abortTransaction();
                }
            }
        }

        assertEachPartitionShows("v0", "v3", "v6", "v9");
        assertThat(cluster.clients().read(name, 0)).hasSize(10);
        assertThat(describe().producerEpoch()).isEqualTo(finalized ? 10 : 0);
    }

    @Test
    void aNewProducerAbortsTheOldOnesTransaction() {
        try (var old = started()) {
            begin(old, "old");
            try (var successor = started()) {
                begin(successor, "new");
                successor.commitTransaction();
            }
            assertThatThrownBy(old::commitTransaction).isInstanceOf(ProducerFencedException.class);
        }

        assertEachPartitionShows("new");
    }

    @Test
    void anOpenTransactionOutlivesItsCoordinator() throws Exception {
        try (var producer = started()) {
            begin(producer, "before");
            int coordinator = describe().coordinatorId();
            cluster.stopBroker(coordinator);
            try {
                assertThat(describe().topicPartitions()).hasSize(PARTITIONS);
                producer.commitTransaction();
                begin(producer, "after");
                producer.commitTransaction();
            } finally {
                cluster.startAll();
            }
        }

        assertEachPartitionShows("before", "after");
    }

    @Test
    void anOperatorSeesWhoHoldsBackAPartitionAndEndsTheTransaction() throws Exception {
        var partition = new TopicPartition(name, 0);
        try (var producer = started()) {
            begin(producer, "stuck");

            assertThat(admin.describeProducers(List.of(partition))
                            .partitionResult(partition)
                            .get()
                            .activeProducers())
                    .singleElement()
                    .satisfies(state -> {
                        assertThat(state.producerId()).isEqualTo(describe().producerId());
                        assertThat(state.currentTransactionStartOffset()).hasValue(0);
                    });
            assertThat(admin.listTransactions().all().get())
                    .anyMatch(each -> each.transactionalId().equals(name) && each.state() == TransactionState.ONGOING);
            admin.forceTerminateTransaction(name).result().get();
        }

        assertEachPartitionShows();
    }

    @Test
    void offsetsCountOnlyIfTheirTransactionCommits() {
        var input = new TopicPartition(name, 0);
        try (var producer = started();
                var consumer = cluster.clients().consumer(Map.of("group.id", name))) {
            producer.beginTransaction();
            producer.sendOffsetsToTransaction(Map.of(input, new OffsetAndMetadata(1)), consumer.groupMetadata());
            producer.commitTransaction();
            producer.beginTransaction();
            producer.sendOffsetsToTransaction(Map.of(input, new OffsetAndMetadata(2)), consumer.groupMetadata());
            producer.abortTransaction();

            assertThat(consumer.committed(Set.of(input)).get(input).offset()).isEqualTo(1);
        }
    }

    private KafkaProducer<String, String> started() {
        var producer = cluster.clients().producer(Map.of("transactional.id", name));
        producer.initTransactions();
        return producer;
    }

    private void begin(KafkaProducer<String, String> producer, String value) {
        producer.beginTransaction();
        var sent = IntStream.range(0, PARTITIONS)
                .mapToObj(index -> producer.send(new ProducerRecord<>(name, index, null, value)))
                .toList();
        producer.flush();
        assertThat(sent).allSatisfy(future -> assertThat(future).succeedsWithin(Clients.TIMEOUT));
    }

    private TransactionDescription describe() throws Exception {
        return admin.describeTransactions(List.of(name)).description(name).get();
    }

    private void assertEachPartitionShows(String... expected) {
        var partitions = IntStream.range(0, PARTITIONS)
                .mapToObj(index -> new TopicPartition(name, index))
                .toList();
        List<List<String>> values = IntStream.range(0, PARTITIONS)
                .<List<String>>mapToObj(index -> new ArrayList<>())
                .toList();
        try (var everything = cluster.clients().consumer(Map.of());
                var committed = cluster.clients().consumer(Map.of("isolation.level", "read_committed"))) {
            Map<TopicPartition, Long> ends = everything.endOffsets(partitions);
            committed.assign(partitions);
            await().atMost(Clients.TIMEOUT)
                    .pollInSameThread()
                    .pollInterval(Duration.ofMillis(1))
                    .until(() -> {
                        committed
                                .poll(Duration.ofMillis(50))
                                .forEach(
                                        record -> values.get(record.partition()).add(record.value()));
                        return partitions.stream()
                                .allMatch(partition -> committed.position(partition) >= ends.get(partition));
                    });
        }
        assertThat(values).containsOnly(List.of(expected));
    }
}
