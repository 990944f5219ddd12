package dev.klamm.capacity;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.klamm.testing.Clients;
import dev.klamm.testing.LocalCluster;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.DescribeProducersOptions;
import org.apache.kafka.clients.admin.NewPartitionReassignment;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.ProducerState;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.Test;

class CopiedProducersTest {
    private static final TopicPartition ORDERS = new TopicPartition("orders", 0);

    @Test
    void aNewReplicaRemembersTheSameProducersAsItsLeaderWhateverTheirRecordsTimes() throws Exception {
        try (var cluster = LocalCluster.start(2, Map.of("producer.id.expiration.check.interval.ms", "100"));
                Admin admin = cluster.clients().admin()) {
            admin.createTopics(List.of(
                            new NewTopic("orders", Map.of(0, List.of(1))).configs(Map.of("retention.ms", "-1"))))
                    .all()
                    .get();
            writeOnce(cluster.clients(), System.currentTimeMillis());
            alterExpiration(admin, "1");
            await().atMost(Clients.TIMEOUT).until(() -> producersOn(admin, 1).isEmpty());
            alterExpiration(admin, "3600000");
            writeOnce(cluster.clients(), 1);
            List<Long> live = producersOn(admin, 1);

            admin.alterPartitionReassignments(Map.of(ORDERS, Optional.of(new NewPartitionReassignment(List.of(2)))))
                    .all()
                    .get();
            await().atMost(Clients.TIMEOUT)
                    .until(() -> admin.listPartitionReassignments()
                            .reassignments()
                            .get()
                            .isEmpty());

            assertThat(live).hasSize(1);
            await().atMost(Clients.TIMEOUT).ignoreExceptions().until(() -> producersOn(admin, 2), live::equals);
        }
    }

    private static void writeOnce(Clients clients, long timestampMs) throws Exception {
        try (var producer = clients.producer()) {
            producer.send(new ProducerRecord<>("orders", 0, timestampMs, "key", "value"))
                    .get();
        }
    }

    private static void alterExpiration(Admin admin, String ms) throws Exception {
        String key = "producer.id.expiration.ms";
        var change = new AlterConfigOp(new ConfigEntry(key, ms), AlterConfigOp.OpType.SET);
        admin.incrementalAlterConfigs(Map.of(new ConfigResource(ConfigResource.Type.BROKER, ""), List.of(change)))
                .all()
                .get();
        for (String id : List.of("1", "2")) {
            var broker = new ConfigResource(ConfigResource.Type.BROKER, id);
            await().atMost(Clients.TIMEOUT)
                    .pollDelay(Duration.ZERO)
                    .until(
                            () -> admin.describeConfigs(List.of(broker))
                                    .all()
                                    .get()
                                    .get(broker)
                                    .get(key)
                                    .value(),
                            ms::equals);
        }
    }

    private static List<Long> producersOn(Admin admin, int brokerId) throws Exception {
        return admin
                .describeProducers(List.of(ORDERS), new DescribeProducersOptions().brokerId(brokerId))
                .partitionResult(ORDERS)
                .get()
                .activeProducers()
                .stream()
                .map(ProducerState::producerId)
                .toList();
    }
}
