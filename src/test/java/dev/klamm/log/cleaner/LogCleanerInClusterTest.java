package dev.klamm.log.cleaner;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.klamm.config.BrokerConfig;
import dev.klamm.log.dir.LogFixture;
import dev.klamm.log.segment.SegmentNames;
import dev.klamm.testing.Clients;
import dev.klamm.testing.LocalCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Retention and compaction as real clients see them. */
class LogCleanerInClusterTest {
    private static final int SEGMENT_BYTES = 4096;

    private static LocalCluster cluster;
    private static Clients clients;

    @BeforeAll
    static void start() {
        cluster = LocalCluster.start(
                1,
                Map.of(
                        "offsets.topic.num.partitions", "1",
                        "offsets.topic.segment.bytes", Integer.toString(SEGMENT_BYTES),
                        "log.cleaner.min.cleanable.ratio", "0.01",
                        "log.cleaner.backoff.ms", "20",
                        "log.retention.check.interval.ms", "20",
                        "log.flush.scheduler.interval.ms", "20"));
        clients = cluster.clients();
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    @Test
    void committedOffsetsStaySmallAndTheLastOneSurvivesARestart() {
        var partition = new TopicPartition("read", 0);
        clients.createTopic("read", 1, 1);
        try (var consumer = clients.consumer(Map.of("group.id", "g", "enable.auto.commit", "false"))) {
            for (int offset = 1; offset <= 400; offset++) {
                consumer.commitSync(Map.of(partition, new OffsetAndMetadata(offset, "m".repeat(200))));
            }
        }

        await().atMost(Clients.TIMEOUT)
                .ignoreException(NoSuchFileException.class)
                .until(() -> sizeBytes("__consumer_offsets-0") < 2 * SEGMENT_BYTES);

        cluster.restart(1);
        try (var consumer = clients.consumer(Map.of("group.id", "g"))) {
            assertThat(consumer.committed(Set.of(partition)).get(partition).offset())
                    .isEqualTo(400);
        }
    }

    @Test
    void aConsumerGetsTheLastValuesAndReachesTheEndPastRemovedTombstones() {
        create("table", Map.of("cleanup.policy", "compact", "max.compaction.lag.ms", "50", "delete.retention.ms", "0"));
        try (var producer = clients.producer(Map.of("compression.type", "lz4"))) {
            for (int i = 0; i < 300; i++) {
                var unused = producer.send(new ProducerRecord<>("table", "k" + i % 3, i == 299 ? null : "v" + i));
            }
        }

        await().atMost(Clients.TIMEOUT).until(() -> clients.read("table", 0).equals(List.of("v297", "v298")));
    }

    @Test
    void expiredRecordsAreDeletedAndTheEndOffsetStays() {
        create("brief", Map.of("retention.ms", "1"));
        clients.write("brief", 0, List.of("a", "b"));
        var partition = new TopicPartition("brief", 0);

        try (var consumer = clients.consumer(Map.of())) {
            await().atMost(Clients.TIMEOUT)
                    .until(() -> consumer.beginningOffsets(List.of(partition)).equals(Map.of(partition, 2L)));
            assertThat(consumer.endOffsets(List.of(partition))).containsEntry(partition, 2L);
        }
    }

    private static void create(String topic, Map<String, String> configs) {
        clients.createTopic(new NewTopic(topic, 1, (short) 1).configs(configs));
    }

    private static long sizeBytes(String partition) throws IOException {
        Path directory = BrokerConfig.of(cluster.plan().settings(1)).logDirs().get(0);
        long sizeBytes = 0;
        for (Path segment : LogFixture.files(directory.resolve(partition), SegmentNames.LOG)) {
            sizeBytes += Files.size(segment);
        }
        return sizeBytes;
    }
}
