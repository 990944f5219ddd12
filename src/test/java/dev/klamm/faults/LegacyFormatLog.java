package dev.klamm.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.testing.Clients;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewPartitionReassignment;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.apache.kafka.common.utils.Utils;

/** A log in the message formats 0 and 1, whose throttled move one kind of broker begins and the other finishes. */
final class LegacyFormatLog {
    private static final TopicPartition ANCIENT = new TopicPartition("ancient", 0);
    private static final int ANCIENT_RECORDS = 2000;
    private static final String RATE = "follower.replication.throttled.rate";

    private final MixedCluster mixed;
    private final Admin admin;
    private final int destination;

    LegacyFormatLog(MixedCluster mixed, int destination) {
        this.mixed = mixed;
        this.admin = mixed.cluster().admin();
        this.destination = destination;
    }

    /** Kafka 3.9 no longer writes these formats, so the log is written to the first broker's disk before it starts. */
    static void writeSegments(MixedCluster mixed) throws Exception {
        Path folder = Files.createDirectories(mixed.data(0).resolve(ANCIENT.toString()));
        try (var segment = Files.newOutputStream(folder.resolve("0".repeat(20) + ".log"))) {
            for (int offset = 0; offset < ANCIENT_RECORDS; offset += 2) {
                byte format = (byte) (offset < ANCIENT_RECORDS / 2 ? 0 : 1);
                Compression compression = offset % 20 == 0 ? Compression.gzip().build() : Compression.NONE;
                SimpleRecord[] pair = IntStream.of(offset, offset + 1)
                        .mapToObj(each -> new SimpleRecord(System.currentTimeMillis(), Utils.utf8(ancient(each))))
                        .toArray(SimpleRecord[]::new);
                segment.write(Utils.toArray(MemoryRecords.withRecords(format, offset, compression, pair)
                        .buffer()));
            }
        }
    }

    static void adopt(MixedCluster mixed) throws Exception {
        var topic = new NewTopic(ANCIENT.topic(), Map.of(0, List.of(0)));
        mixed.cluster().admin().createTopics(List.of(topic)).all().get();
    }

    /** Call this well before the move, since Kafka applies the throttle a moment after it has responded. */
    void throttle() throws Exception {
        throttle("1000");
        PreRollState.set(
                admin,
                new ConfigResource(ConfigResource.Type.TOPIC, ANCIENT.topic()),
                "follower.replication.throttled.replicas",
                "*");
    }

    void beginMove() throws Exception {
        admin.alterPartitionReassignments(
                        Map.of(ANCIENT, Optional.of(new NewPartitionReassignment(List.of(destination)))))
                .all()
                .get();
    }

    void finishMove() throws Exception {
        assertThat(admin.listPartitionReassignments().reassignments().get()).containsOnlyKeys(ANCIENT);
        throttle("1000000000");
        mixed.await(
                "the move to end",
                () -> MixedCluster.IDS.stream()
                        .filter(id -> Files.exists(mixed.data(id).resolve(ANCIENT.toString())))
                        .toList()
                        .equals(List.of(destination)));
        assertThat(new Clients(mixed.cluster().bootstrapServers()).read(ANCIENT.topic(), 0))
                .isEqualTo(IntStream.range(0, ANCIENT_RECORDS)
                        .mapToObj(LegacyFormatLog::ancient)
                        .toList());
    }

    private void throttle(String bytesPerSecond) throws Exception {
        PreRollState.set(admin, new ConfigResource(ConfigResource.Type.BROKER, "" + destination), RATE, bytesPerSecond);
    }

    private static String ancient(int offset) {
        return offset + ".".repeat(500);
    }
}
