package dev.klamm.repair;

import static dev.klamm.repair.RepairFixture.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.log.dir.LogFixture;
import dev.klamm.log.files.PurgedOffsetFile;
import dev.klamm.log.segment.SegmentNames;
import dev.klamm.testing.FileFault;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.ElectionType;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Spoils each kind of file in a log directory in each way, on a leader and on a follower, as the FAST '17 paper
 * "Redundancy Does Not Imply Fault Tolerance" did. With three replicas, a consumer must get the same records as before,
 * with no operator. The table is in docs/guarantees.md.
 */
@Tag("faults")
class FileFaultsIT {
    private static final int VICTIM = 1;
    private static final String PLAIN = "plain";
    private static final String COMPACTED = "compacted";
    private static final List<String> TOPICS = List.of(PLAIN, COMPACTED);

    private enum Kind {
        FIRST_SEGMENT(PLAIN, SegmentNames.LOG, 0),
        MIDDLE_SEGMENT(PLAIN, SegmentNames.LOG, 1),
        ACTIVE_SEGMENT(PLAIN, SegmentNames.LOG, -1),
        COMPACTED_SEGMENT(COMPACTED, SegmentNames.LOG, 0),
        OFFSET_INDEX(PLAIN, SegmentNames.OFFSET_INDEX, 1),
        TIME_INDEX(PLAIN, ".timeindex", 1),
        TRANSACTION_INDEX(PLAIN, SegmentNames.TRANSACTION_INDEX, 1),
        PRODUCER_SNAPSHOT(PLAIN, SegmentNames.SNAPSHOT, -1),
        LEADER_EPOCHS(PLAIN, "leader-epoch-checkpoint", 0),
        TOPIC_ID(PLAIN, "partition.metadata", 0),
        PURGED_OFFSET(COMPACTED, PurgedOffsetFile.FILE, 0),
        START_OFFSETS(null, "log-start-offset-checkpoint", 0),
        HIGH_WATERMARKS(null, "replication-offset-checkpoint", 0),
        RECOVERY_POINTS(null, "recovery-point-offset-checkpoint", 0),
        CLEANED_OFFSETS(null, "cleaner-offset-checkpoint", 0),
        END_OFFSETS(null, ".klamm-ledger", 0),
        METADATA_COUNTER(null, ".klamm-counter", 0),
        BROKER_AND_CLUSTER_IDS(null, "meta.properties", 0),
        COPY_OF_IDS(null, ".klamm-ids", 0),
        METADATA_COPY(null, ".klamm-metadata", 0),
        CLEAN_SHUTDOWN(null, ".kafka_cleanshutdown", 0);

        private final String topic;
        private final String suffix;
        /** Which of the files with that suffix, or -1 for the last. */
        private final int index;

        Kind(String topic, String suffix, int index) {
            this.topic = topic;
            this.suffix = suffix;
            this.index = index;
        }

        Path file() throws IOException {
            Path folder = topic == null ? fixture.cluster.plan().logDir(VICTIM) : fixture.folder(VICTIM, topic);
            List<Path> files = new ArrayList<>(LogFixture.files(folder, suffix));
            files.removeIf(file -> file.toFile().length() == 0);
            return files.get(index < 0 ? files.size() - 1 : index);
        }
    }

    @TempDir
    static Path root;

    private static final Map<String, List<String>> EXPECTED = new HashMap<>();
    private static RepairFixture fixture;

    static Stream<Arguments> cases() {
        return Stream.of(Kind.values())
                .flatMap(kind -> Stream.of(FileFault.GARBLE, FileFault.ZERO, FileFault.CUT, FileFault.DELETE)
                        .map(fault -> Arguments.of(kind, fault)));
    }

    @BeforeAll
    static void writeTopics() throws Exception {
        fixture = new RepairFixture(root, Map.of("log.scrub.interval.ms", "0"));
        fixture.createTopic(PLAIN, List.of(1, 2, 3));
        fixture.createTopic(COMPACTED, List.of(1, 2, 3), "cleanup.policy=compact", "min.cleanable.dirty.ratio=0");
        try (var producer = fixture.clients.producer(Map.of("transactional.id", "writer"))) {
            producer.initTransactions();
            for (int round = 0; round < 40; round++) {
                producer.beginTransaction();
                for (String topic : TOPICS) {
                    producer.send(new ProducerRecord<>(topic, "key" + round % 24, round + "x".repeat(2000)))
                            .get();
                }
                if (round % 3 == 1) {
                    producer.abortTransaction();
                } else {
                    producer.commitTransaction();
                }
            }
        }
        fixture.admin
                .deleteRecords(Map.of(new TopicPartition(PLAIN, 0), RecordsToDelete.beforeOffset(4)))
                .all()
                .get();
        // From here on the topic's records stay as they are.
        eventually(() -> assertThat(fixture.readCommitted(COMPACTED)).noneMatch(each -> each.startsWith("0:")));
        for (int broker = 1; broker <= 3; broker++) {
            Path checkpoint = fixture.cluster.plan().logDir(broker).resolve("cleaner-offset-checkpoint");
            long activeBase = RepairFixture.baseOf(Collections.max(fixture.segments(broker, COMPACTED)));
            eventually(() -> assertThat(checkpoint).content().contains(COMPACTED + " 0 " + activeBase));
        }
        TOPICS.forEach(topic -> EXPECTED.put(topic, fixture.readCommitted(topic)));
    }

    /** So that a case that fails does not fail the others. */
    @AfterEach
    void startStoppedBrokers() {
        fixture.cluster.startAll();
    }

    @AfterAll
    static void stop() {
        fixture.close();
    }

    /** The victim stops last, so it is alone in the ISR, and starts first. */
    @ParameterizedTest
    @MethodSource("cases")
    void onALeader(Kind kind, FileFault fault) throws Exception {
        List.of(3, 2, VICTIM).forEach(fixture.cluster::stopBroker);
        fault.apply(kind.file(), randomFor(kind));
        fixture.cluster.startBroker(VICTIM);
        fixture.cluster.startAll();

        assertHeals();
    }

    @ParameterizedTest
    @MethodSource("cases")
    void onAFollower(Kind kind, FileFault fault) throws Exception {
        fixture.cluster.stopBroker(VICTIM);
        fault.apply(kind.file(), randomFor(kind));
        fixture.cluster.startAll();

        assertHeals();
    }

    @SuppressWarnings("EnumOrdinal") // Any fixed number will do as a seed.
    private static Random randomFor(Kind kind) {
        return new Random(kind.ordinal());
    }

    /** The victim leads in the end, so that the consumer reads its files. */
    private static void assertHeals() throws Exception {
        for (String topic : TOPICS) {
            assertThat(fixture.readCommitted(topic)).isEqualTo(EXPECTED.get(topic));
            fixture.awaitInSync(topic, 1, 2, 3);
        }
        // In place of the weekly pass.
        fixture.commands().ok("cluster scrub");
        for (String topic : TOPICS) {
            eventually(() -> {
                fixture.admin
                        .electLeaders(ElectionType.PREFERRED, null)
                        .partitions()
                        .get();
                assertThat(fixture.state(topic).leader()).isEqualTo(VICTIM);
            });
            assertThat(fixture.readCommitted(topic)).isEqualTo(EXPECTED.get(topic));
        }
    }
}
