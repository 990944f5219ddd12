package dev.klamm.api.transaction;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.klamm.testing.Clients;
import dev.klamm.testing.LocalCluster;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.TransactionDescription;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.ProducerFencedException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The Java client on three brokers. Each test has an id, and a topic with a partition on each broker. */
class JavaClientTest {
    private static final int PARTITIONS = 3;

    private static LocalCluster cluster;
    private static Admin admin;
    private static int testCount;

    private String name;

    @BeforeAll
    static void startCluster() {
        cluster = LocalCluster.start(3);
        admin = cluster.clients().admin();
    }

    @AfterAll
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
    void onlyCommittedRecordsAreReadAndEachTransactionHasItsOwnEpoch() throws Exception {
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
        assertThat(describe().producerEpoch()).isEqualTo(10);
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
        assertThat(sent).allSatisfy(answer -> assertThat(answer).succeedsWithin(Clients.PATIENCE));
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
            await().atMost(Clients.PATIENCE)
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
