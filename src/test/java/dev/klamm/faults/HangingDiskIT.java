package dev.klamm.faults;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.klamm.testing.BrokerProcess;
import dev.klamm.testing.Clients;
import dev.klamm.testing.ClusterPlan;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartitionInfo;
import org.apache.kafka.common.errors.KafkaStorageException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * A FIFO in the place of a file makes whoever opens it for writing hang, as a dead disk would. The stall's timeout is
 * short unless {@code -Dstall.ms} says otherwise, and the pause in writes is printed.
 */
@Tag("faults")
class HangingDiskIT {
    private static final Map<String, String> SETTINGS = Map.of(
            "stall.detection.timeout.ms", System.getProperty("stall.ms", "1500"), "auto.create.topics.enable", "false");

    /** Long timeouts, so that only a response from the broker makes the producer retry. */
    private static final Map<String, ?> LONG_TIMEOUTS =
            Map.of("request.timeout.ms", 100_000, "delivery.timeout.ms", 200_000);

    private final Map<Integer, BrokerProcess> brokers = new TreeMap<>();

    @TempDir
    private Path root;

    @AfterEach
    void stop() {
        brokers.values().forEach(BrokerProcess::close);
    }

    @Test
    void aHangingDirectoryLosesOnlyItsLeadershipsAndABrokerWithNoOtherLosesAll() throws Exception {
        var plan = new ClusterPlan(root, 3, SETTINGS);
        List<Path> twoDirectories = List.of(plan.logDir(1), root.resolve("second"));
        for (int id : plan.ids()) {
            Map<String, String> settings = new HashMap<>(plan.settings(id));
            if (id == 1) {
                settings.put("log.dirs", twoDirectories.get(0) + "," + twoDirectories.get(1));
            }
            brokers.put(id, BrokerProcess.launch(settings));
        }
        brokers.values().forEach(BrokerProcess::awaitBanner);
        var clients = new Clients(plan.bootstrapServers());
        try (Admin admin = clients.admin()) {
            await().atMost(Clients.TIMEOUT)
                    .until(() -> admin.describeCluster().nodes().get().size() == 3);
            create(clients, "hung", 1, 2, 3);
            create(clients, "beside", 1, 2, 3);
            Path hanging = directoryOf("hung", twoDirectories);
            assertThat(directoryOf("beside", twoDirectories)).isNotEqualTo(hanging);

            writeThroughAHang(clients, "hung", hanging);

            assertThat(partition(admin, "hung").leader().id()).isEqualTo(2);
            assertThat(partition(admin, "beside").leader().id()).isEqualTo(1);
            clients.write("beside", 0, List.of("goes on"));
            create(clients, "later", 1);
            clients.write("later", 0, List.of("a later LeaderAndIsr was applied"));
            assertThat(brokers.get(1).output())
                    .contains("A file operation in the log directory " + hanging + " has made no progress")
                    .contains("LeaderEpochCache.store(");
            assertThat(get(1, "/metrics").body())
                    .contains("klamm_log_dir_stalled{dir=\"" + hanging + "\"} 1")
                    .contains("klamm_broker_stalled 0");
            await().atMost(Clients.TIMEOUT)
                    .untilAsserted(() -> assertThat(get(1, "/api/v1/cluster").body())
                            .contains("The log directory " + hanging + " of broker 1 hangs"));

            create(clients, "whole", 2, 3, 1);
            writeThroughAHang(clients, "whole", plan.logDir(2));

            assertThat(partition(admin, "whole").leader().id()).isEqualTo(3);
            assertThat(get(2, "/health/ready").body()).contains(plan.logDir(2).toString());
            assertThat(get(2, "/health/live").statusCode()).isEqualTo(200);
            brokers.get(2).terminate();
            assertThat(brokers.get(2).output()).contains("is left as it is", "Broker 2 has stopped.");
        }
    }

    /** The blocked write then fails, since a FIFO cannot seek. For the metadata counter that costs only a retry. */
    @Test
    void aLoneBrokerCarriesOnOnceItsDiskRecovers() throws Exception {
        var plan = new ClusterPlan(root, 1, SETTINGS);
        brokers.put(1, BrokerProcess.launch(plan.settings(1)).awaitBanner());
        var clients = new Clients(plan.bootstrapServers());
        create(clients, "t", 1);
        clients.write("t", 0, List.of("before"));
        Path counter = plan.logDir(1).resolve(".klamm-counter");
        Files.move(makeFifo(root.resolve("fifo")), counter, ATOMIC_MOVE);
        create(clients, "raises-the-counter", 1);
        await().atMost(Clients.TIMEOUT).until(() -> get(1, "/health/ready").statusCode() == 503);

        try (KafkaProducer<String, String> once = clients.producer(Map.of("enable.idempotence", false, "retries", 0))) {
            assertThatThrownBy(once.send(new ProducerRecord<>("t", "refused"))::get)
                    .hasCauseInstanceOf(KafkaStorageException.class);
        }
        FileChannel.open(Files.move(counter, root.resolve("fifo")), READ, WRITE).close();

        clients.write("t", 0, List.of("after"));
        assertThat(clients.read("t", 0)).containsExactly("before", "after");
        assertThat(get(1, "/health/ready").statusCode()).isEqualTo(200);
        assertThat(brokers.get(1).output())
                .contains("The stall of the log directory " + plan.logDir(1) + " has ended.");
    }

    /** With flush.messages=1 the first write must store the leader epoch checkpoint, where it hangs on a FIFO. */
    private void writeThroughAHang(Clients clients, String topic, Path directory) throws Exception {
        makeFifo(directory.resolve(topic + "-0/leader-epoch-checkpoint.tmp"));
        try (KafkaProducer<String, String> producer = clients.producer(LONG_TIMEOUTS)) {
            producer.partitionsFor(topic);
            long startNanos = System.nanoTime();
            producer.send(new ProducerRecord<>(topic, "first")).get(Clients.TIMEOUT.toSeconds(), TimeUnit.SECONDS);
            System.out.printf("Writes to %s paused for %d ms.%n", topic, (System.nanoTime() - startNanos) / 1_000_000);
            producer.send(new ProducerRecord<>(topic, "second")).get();
        }
        assertThat(clients.read(topic, 0)).containsExactly("first", "second");
    }

    private static void create(Clients clients, String topic, Integer... replicas) {
        clients.createTopic(new NewTopic(topic, Map.of(0, List.of(replicas))).configs(Map.of("flush.messages", "1")));
    }

    private static Path directoryOf(String topic, List<Path> directories) {
        return await().atMost(Clients.TIMEOUT)
                .until(
                        () -> directories.stream()
                                .filter(directory -> Files.exists(directory.resolve(topic + "-0")))
                                .toList(),
                        found -> !found.isEmpty())
                .get(0);
    }

    private static Path makeFifo(Path file) throws Exception {
        await().atMost(Clients.TIMEOUT).until(() -> Files.exists(file.getParent()));
        assertThat(new ProcessBuilder("mkfifo", file.toString()).start().waitFor())
                .isZero();
        return file;
    }

    private static TopicPartitionInfo partition(Admin admin, String topic) throws Exception {
        return admin.describeTopics(List.of(topic))
                .allTopicNames()
                .get()
                .get(topic)
                .partitions()
                .get(0);
    }

    private HttpResponse<String> get(int broker, String path) throws IOException, InterruptedException {
        var request = HttpRequest.newBuilder(brokers.get(broker).dashboard().resolve(path))
                .timeout(Clients.TIMEOUT)
                .build();
        return HttpClient.newHttpClient().send(request, BodyHandlers.ofString());
    }
}
