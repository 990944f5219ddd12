package dev.klamm.ecosystem;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.APPEND;
import static org.apache.kafka.common.IsolationLevel.READ_COMMITTED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.testing.ChildProcess;
import dev.klamm.testing.Clients;
import dev.klamm.testing.KafkaRelease;
import dev.klamm.testing.KafkaSystem;
import dev.klamm.testing.Ports;
import dev.klamm.testing.ProcessCluster;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("external")
class ConnectIT {
    private static final String WORKER = """
            bootstrap.servers=%1$s
            listeners=http://127.0.0.1:%2$d
            group.id=workers-%3$s
            config.storage.topic=connect-configs-%3$s
            offset.storage.topic=connect-offsets-%3$s
            status.storage.topic=connect-status-%3$s
            key.converter=org.apache.kafka.connect.storage.StringConverter
            value.converter=org.apache.kafka.connect.storage.StringConverter
            exactly.once.source.support=enabled
            plugin.discovery=service_load
            offset.flush.interval.ms=500
            session.timeout.ms=6000
            heartbeat.interval.ms=500
            scheduled.rebalance.max.delay.ms=0
            """;
    private static final String SOURCE = """
            {"connector.class": "FileStreamSource", "file": "%s", "topic": "%s", "exactly.once.support": "required",
             "topic.creation.default.partitions": 1, "topic.creation.default.replication.factor": 3}
            """;
    private static final String SINK = """
            {"connector.class": "FileStreamSink", "file": "%s", "topics": "%s",
             "consumer.override.isolation.level": "read_committed"}
            """;
    private static final String MIRROR = """
            clusters=kafka,klamm
            kafka.bootstrap.servers=%s
            klamm.bootstrap.servers=%s
            kafka->klamm.enabled=true
            kafka->klamm.topics=events
            replication.policy.class=org.apache.kafka.connect.mirror.IdentityReplicationPolicy
            replication.factor=3
            offset-syncs.topic.location=target
            offset.lag.max=0
            emit.heartbeats.enabled=false
            sync.group.offsets.enabled=true
            sync.group.offsets.interval.seconds=1
            emit.checkpoints.interval.seconds=1
            refresh.groups.interval.seconds=1
            plugin.discovery=service_load
            klamm.plugin.discovery=service_load
            offset.flush.interval.ms=500
            """;

    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    static Path directory;

    private static EcosystemFixture fixture;
    private static Clients klamm;

    private final HttpClient http = HttpClient.newHttpClient();

    @BeforeAll
    static void startBrokers() {
        fixture = new EcosystemFixture(directory);
        fixture.cluster().awaitWhole();
        klamm = new Clients(fixture.cluster().bootstrapServers());
    }

    @AfterAll
    static void stopAll() {
        fixture.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"3.9.2", "4.4.0"})
    void aDistributedWorkerCopiesAFileAndResumesAfterAKill(String version) throws Exception {
        String name = "lines-" + version;
        int port = Ports.free();
        Path input = Files.write(directory.resolve(name + ".in"), lines(0, 100));
        Path output = Files.createFile(directory.resolve(name + ".out"));
        ChildProcess worker = fixture.startConnect(
                new KafkaRelease(version),
                "worker-" + version,
                "org.apache.kafka.connect.cli.ConnectDistributed",
                WORKER.formatted(fixture.cluster().bootstrapServers(), port, version));
        configure(port, "source", SOURCE.formatted(input, name));
        try (var topic = new TopicTailer(klamm, name, 1, READ_COMMITTED)) {
            fixture.await("the first lines", () -> topic.read().size() >= 100);
            worker.kill();
            Files.write(input, lines(100, 200), UTF_8, APPEND);
            worker.start();
            configure(port, "sink-" + version, SINK.formatted(output, name));

            fixture.await("the copy", () -> Files.readAllLines(output).contains("line 199"));
            fixture.await("the last lines", () -> topic.read().size() >= 200);
            assertThat(topic.read()).extracting(ConsumerRecord::value).isEqualTo(lines(0, 200));
            // A sink may write records again after a rebalance.
            assertThat(Files.readAllLines(output).stream().distinct()).isEqualTo(lines(0, 200));
        }
        worker.kill();
    }

    @Test
    void mirrorMakerCopiesATopicWithItsSettingsAndAGroupsPositionFromKafka() throws Exception {
        var first = new TopicPartition("events", 0);
        Path home = Files.createDirectory(directory.resolve("kafka"));
        try (ProcessCluster source = KafkaSystem.withJvmFlags(KafkaRelease.V4_4, EcosystemFixture.SMALL_JVM)
                .prepare(home, 1)) {
            source.launch();
            source.awaitWhole();
            var kafka = new Clients(source.bootstrapServers());
            kafka.createTopic(new NewTopic("events", 2, (short) 1).configs(Map.of("retention.ms", "123456789")));
            source.awaitWhole("events");
            kafka.write("events", 0, lines(0, 50));
            kafka.write("events", 1, lines(50, 100));
            // The copy begins at 0, so the group's offset has to be translated.
            source.admin()
                    .deleteRecords(Map.of(first, RecordsToDelete.beforeOffset(10)))
                    .all()
                    .get();
            source.admin()
                    .alterConsumerGroupOffsets("readers", Map.of(first, new OffsetAndMetadata(50)))
                    .all()
                    .get();

            ChildProcess mirror = fixture.startConnect(
                    KafkaRelease.V3_9,
                    "mirror",
                    "org.apache.kafka.connect.mirror.MirrorMaker",
                    MIRROR.formatted(
                            source.bootstrapServers(), fixture.cluster().bootstrapServers()));
            try (var copy = new TopicTailer(klamm, "events", 2, READ_COMMITTED)) {
                fixture.await("the copy", () -> copy.read().size() >= 90);
                fixture.await("the group's position", () -> offsetOf("readers", first) == 40);
                kafka.write("events", 0, lines(100, 110));
                fixture.await("later records", () -> copy.read().size() >= 100);
            }
            mirror.kill();
        }

        assertThat(klamm.read("events", 1)).isEqualTo(lines(50, 100));
        List<String> copied = klamm.read("events", 0);
        assertThat(copied.subList(0, 40)).isEqualTo(lines(10, 50));
        assertThat(copied.subList(40, copied.size())).isEqualTo(lines(100, 110));
        var topic = new ConfigResource(ConfigResource.Type.TOPIC, "events");
        var settings = admin().describeConfigs(List.of(topic)).all().get().get(topic);
        assertThat(settings.get("retention.ms").value()).isEqualTo("123456789");
    }

    /**
     * Creates the connector, with retries, since a worker rejects requests while it starts and while its group
     * rebalances.
     */
    private void configure(int port, String connector, String settings) {
        var request = HttpRequest.newBuilder(
                        URI.create("http://127.0.0.1:%d/connectors/%s/config".formatted(port, connector)))
                .header("Content-Type", "application/json")
                .PUT(HttpRequest.BodyPublishers.ofString(settings))
                .build();
        fixture.await("the worker to take the " + connector, () -> {
            HttpResponse<String> response = http.send(request, HttpResponse.BodyHandlers.ofString());
            assertThat(response.statusCode()).as(response.body()).isNotEqualTo(400);
            return response.statusCode() / 100 == 2;
        });
    }

    private static long offsetOf(String group, TopicPartition partition) throws Exception {
        OffsetAndMetadata committed = admin().listConsumerGroupOffsets(group)
                .partitionsToOffsetAndMetadata()
                .get()
                .get(partition);
        return committed == null ? -1 : committed.offset();
    }

    private static Admin admin() {
        return fixture.cluster().admin();
    }

    private static List<String> lines(int from, int to) {
        return IntStream.range(from, to).mapToObj(number -> "line " + number).toList();
    }
}
