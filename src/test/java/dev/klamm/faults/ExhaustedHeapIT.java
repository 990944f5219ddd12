package dev.klamm.faults;

import static dev.klamm.testing.Clients.TIMEOUT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.klamm.cli.Main;
import dev.klamm.protocol.Apis;
import dev.klamm.testing.BrokerProcess;
import dev.klamm.testing.ChildProcess;
import dev.klamm.testing.Clients;
import dev.klamm.testing.ClusterPlan;
import dev.klamm.testing.WireClient;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.zip.CRC32C;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A broker with a heap of 64 MB, and without the JVM's option to exit when that is exhausted. */
@Tag("faults")
class ExhaustedHeapIT {
    private static final String TOPIC = "t";
    private static final int BATCHES_IN_A_REQUEST = 1000;

    @TempDir
    Path directory;

    private ClusterPlan plan;
    private Clients clients;
    private ChildProcess process;

    /** A broker, beside a thread that on a line of input fills the heap and swallows every OutOfMemoryError. */
    static final class WithLeak {
        private static Object[] leaked;

        public static void main(String[] args) {
            new Thread(WithLeak::leak).start();
            Main.main(args);
        }

        private static void leak() {
            try {
                if (System.in.read() < 0) {
                    return;
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            for (int bytes = 1 << 20; ; ) {
                try {
                    leaked = new Object[] {leaked, new byte[bytes]};
                } catch (OutOfMemoryError swallowed) {
                    bytes /= 2;
                }
            }
        }
    }

    @BeforeEach
    void plan() {
        plan = new ClusterPlan(directory, 1, Map.of("zookeeper.embedded.port", "0"));
        clients = new Clients(plan.bootstrapServers());
    }

    @AfterEach
    void kill() {
        process.kill();
    }

    @Test
    void brokerThatProducersFillEndsAndLosesNothing() throws IOException {
        plan.settings(1).put("max.producer.ids", Integer.toString(Integer.MAX_VALUE));
        launch(BrokerProcess.program());
        clients.createTopic(TOPIC, 1, 1);
        clients.createTopic("kept", 1, 1);
        clients.write("kept", 0, List.of("one"));

        var flood = CompletableFuture.runAsync(() -> {
            for (long firstId = 0; process.isAlive(); firstId += 100L * BATCHES_IN_A_REQUEST) {
                writeAsNewProducers(firstId);
            }
        });

        assertEndsForLackOfMemory();
        assertThat(flood).succeedsWithin(TIMEOUT);
        try (var restarted = BrokerProcess.launch(plan.settings(1)).awaitBanner()) {
            assertThat(new Clients(restarted.bootstrapServers()).read("kept", 0))
                    .containsExactly("one");
        }
    }

    @Test
    void brokerEndsEvenIfNoByteOfTheHeapIsLeft() throws IOException {
        String classPath = "target/klamm.jar" + File.pathSeparator + "target/test-classes";
        launch(List.of("-cp", classPath, WithLeak.class.getName()));

        process.input().write('\n');
        process.input().flush();

        assertEndsForLackOfMemory();
    }

    @Test
    void batchThatClaimsMoreThanTheHeapIsRefusedAndTheBrokerGoesOn() throws IOException {
        plan.settings(1).put("message.max.decompressed.bytes", "200000000");
        launch(BrokerProcess.program());
        clients.createTopic(new NewTopic(TOPIC, 1, (short) 1).configs(Map.of("max.message.bytes", "8000000")));

        try (var client = connect()) {
            var response = client.send(Apis.PRODUCE, 9, produce(List.of(snappyBatchThatClaims128MiB())));

            var refusal =
                    response.responses().iterator().next().partitionResponses().get(0);
            assertThat(Errors.forCode(refusal.errorCode())).isEqualTo(Errors.MESSAGE_TOO_LARGE);
            assertThat(refusal.errorMessage()).contains("heap");
        }

        clients.write(TOPIC, 0, List.of("one"));
        assertThat(clients.read(TOPIC, 0)).containsExactly("one");
    }

    private void assertEndsForLackOfMemory() throws IOException {
        await().atMost(TIMEOUT).until(() -> !process.isAlive());
        // While it halts, the JVM itself may still report a library's thread that had no memory to log its end.
        List<String> lines = Files.readAllLines(directory.resolve("output")).stream()
                .filter(line -> !line.isEmpty() && !line.contains("thrown from the UncaughtExceptionHandler"))
                .toList();
        assertThat(process.awaitExit()).isOne();
        assertThat(lines.get(lines.size() - 1))
                .as("the last of %s", lines)
                .contains("Klamm cannot go on", "OutOfMemoryError", "-Xmx");
        assertThat(plan.logDir(1).resolve(".kafka_cleanshutdown")).doesNotExist();
    }

    private void writeAsNewProducers(long firstId) {
        try (var client = connect()) {
            long id = firstId;
            for (int request = 0; request < 100; request++) {
                List<MemoryRecords> batches = new ArrayList<>();
                while (batches.size() < BATCHES_IN_A_REQUEST) {
                    batches.add(MemoryRecords.withIdempotentRecords(
                            Compression.NONE, id++, (short) 0, 0, new SimpleRecord(new byte[1])));
                }
                client.send(Apis.PRODUCE, 9, produce(batches));
            }
        } catch (UncheckedIOException closed) {
            // The broker closes a connection that it has no memory for, and all of them when it ends.
        }
    }

    private static ProduceRequestData produce(List<MemoryRecords> batches) {
        var topic = new ProduceRequestData.TopicProduceData().setName(TOPIC);
        batches.forEach(
                batch -> topic.partitionData().add(new ProduceRequestData.PartitionProduceData().setRecords(batch)));
        var request = new ProduceRequestData().setAcks((short) 1).setTimeoutMs(30_000);
        request.topicData().add(topic);
        return request;
    }

    /** The block is long enough for that uncompressed size to be plausible, so the codec allocates it. */
    private static MemoryRecords snappyBatchThatClaims128MiB() {
        int crcAt = 17;
        int attributesAt = 21;
        int recordsAt = 61;
        ByteBuffer batch = MemoryRecords.withRecords(Compression.NONE, new SimpleRecord(new byte[7_000_000]))
                .buffer();
        batch.putShort(attributesAt, (short) 2).put(recordsAt, new byte[] {-128, -128, -128, 64});
        var crc = new CRC32C();
        crc.update(batch.slice(attributesAt, batch.limit() - attributesAt));
        return MemoryRecords.readableRecords(batch.putInt(crcAt, (int) crc.getValue()));
    }

    private WireClient connect() {
        return new WireClient(Integer.parseInt(plan.bootstrapServers().replaceAll(".*:", "")));
    }

    private void launch(List<String> program) {
        List<String> command = new ArrayList<>(List.of(ChildProcess.JAVA, "-Xmx64m", "-XX:TieredStopAtLevel=1"));
        command.addAll(program);
        command.addAll(BrokerProcess.overrides(plan.settings(1)));
        process = new ChildProcess(command, directory.resolve("output"));
        process.start();
        BrokerProcess.awaitBannerOf(process);
    }
}
