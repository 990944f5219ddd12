package dev.klamm.api.admin;

import static dev.klamm.api.admin.AdminShortcuts.eventually;
import static dev.klamm.api.admin.AdminShortcuts.logDirs;
import static dev.klamm.api.admin.AdminShortcuts.result;
import static dev.klamm.api.admin.AdminShortcuts.set;
import static dev.klamm.api.admin.AdminShortcuts.topic;
import static dev.klamm.api.admin.AdminShortcuts.unset;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.klamm.testing.BrokerProcess;
import dev.klamm.testing.Clients;
import dev.klamm.testing.ClusterPlan;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.KafkaStorageException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One broker on a file system of 32 MiB that really fills. Mounting it takes root. */
@Tag("external")
class FullDiskIT {
    private static final String VALUE = "x".repeat(100_000);
    private static final TopicPartition BIG = new TopicPartition("big", 0);

    private Path disk;
    private BrokerProcess process;
    private Clients clients;
    private Admin admin;
    private KafkaProducer<String, String> nonRetrying;

    @BeforeEach
    void start(@TempDir Path root) throws IOException {
        var plan = new ClusterPlan(
                root, 1, Map.of("log.segment.bytes", "1000000", "log.retention.check.interval.ms", "100"));
        disk = Files.createDirectories(plan.logDir(1));
        assumeTrue(succeeds("mount", "-t", "tmpfs", "-o", "size=32m", "tmpfs", disk.toString()), "May not mount here.");
        process = BrokerProcess.launch(plan.settings(1)).awaitBanner();
        clients = new Clients(process.bootstrapServers());
        admin = clients.admin();
        nonRetrying = clients.producer(Map.of("retries", 0, "enable.idempotence", false, "linger.ms", 0));
    }

    @AfterEach
    void stop() throws IOException {
        if (admin != null) {
            nonRetrying.close(Duration.ZERO);
            admin.close(Duration.ZERO);
            process.close();
        }
        succeeds("umount", disk.toString());
    }

    @Test
    void onlyWritesStopAndTheyResumeHoweverRoomIsMade() throws IOException {
        clients.createTopic("big", 1, 1);
        int written = fill("big");
        assertThat(written).isGreaterThan(280);
        assertThat(clients.read("big", 0)).hasSize(written);
        try (var consumer = clients.consumer(Map.of("group.id", "readers"))) {
            consumer.commitSync(Map.of(BIG, new OffsetAndMetadata(7)));
        }

        resumesAfter(() -> result(admin.deleteRecords(Map.of(BIG, RecordsToDelete.beforeOffset(100)))
                .all()));
        fill("big");
        resumesAfter(() -> set(admin, topic("big"), "retention.bytes", 10_000_000));
        clients.createTopic("other", 1, 1);
        fill("other");
        unset(admin, topic("big"), "retention.bytes");
        fill("big");
        resumesAfter(() -> result(admin.deleteTopics(List.of("other")).all()));

        Path foreign = disk.resolve("foreign");
        assertThatThrownBy(() -> Files.write(foreign, new byte[32 << 20])).isInstanceOf(IOException.class);
        assertThat(logDirs(admin, 1).get(disk.toString()).usableBytes().orElseThrow())
                .isLessThan(1 << 20);
        assertThat(fill("big")).isZero();
        result(admin.deleteRecords(Map.of(BIG, RecordsToDelete.beforeOffset(101)))
                .all());
        resumesAfter(() -> assertThat(foreign.toFile().delete()).isTrue());

        assertThat(process.output()).contains("is nearly full").doesNotContain("is offline");
        process.terminate();
        assertThat(disk.resolve(".kafka_cleanshutdown")).exists();
    }

    @Test
    void newLogsAndFlushesWaitWhileAnotherProgramHoldsEveryByte() throws IOException {
        clients.createTopic("big", 1, 1);
        try (var unflushed = clients.producer(Map.of("acks", "1", "enable.idempotence", false))) {
            for (int i = 0; i < 3; i++) {
                result(unflushed.send(new ProducerRecord<>("big", VALUE)));
            }
        }
        Path foreign = disk.resolve("foreign");
        assertThatThrownBy(() -> Files.write(foreign, new byte[32 << 20])).isInstanceOf(IOException.class);

        admin.createTopics(List.of(new NewTopic("late", 1, (short) 1)));
        eventually(() -> assertThat(process.output()).containsAnyOf("is nearly full", "is offline"));
        assertThat(process.output()).doesNotContain("is offline");
        assertThat(clients.read("big", 0)).hasSize(3);
        // This rolls the segment, whose flush has to write a snapshot.
        set(admin, topic("big"), "retention.ms", 1);
        eventually(
                () -> assertThat(disk.resolve("big-0/00000000000000000000.log")).doesNotExist());

        resumesAfter(() -> assertThat(foreign.toFile().delete()).isTrue());
        try (var retrying = clients.producer()) {
            assertThat(result(retrying.send(new ProducerRecord<>("late", VALUE)))
                            .offset())
                    .isZero();
        }
        assertThat(process.output()).doesNotContain("is offline");
    }

    /** Writes until the broker refuses, and returns the number of records that it accepted. */
    private int fill(String topic) {
        for (int written = 0; ; written++) {
            try {
                result(nonRetrying.send(new ProducerRecord<>(topic, VALUE)));
            } catch (AssertionError refused) {
                assertThat(refused).hasRootCauseInstanceOf(KafkaStorageException.class);
                return written;
            }
        }
    }

    private void resumesAfter(Runnable makeRoom) {
        try (var retrying = clients.producer()) {
            var waiting = retrying.send(new ProducerRecord<>("big", VALUE + VALUE));
            makeRoom.run();
            result(waiting);
        }
    }

    private static boolean succeeds(String... command) throws IOException {
        return new ProcessBuilder(command).start().onExit().join().exitValue() == 0;
    }
}
