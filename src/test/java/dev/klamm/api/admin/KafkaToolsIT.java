package dev.klamm.api.admin;

import static dev.klamm.api.admin.AdminShortcuts.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.testing.KafkaRelease;
import dev.klamm.testing.KafkaTools;
import dev.klamm.testing.LocalCluster;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Kafka's own tools, unchanged, against three brokers under load. */
@Tag("external")
class KafkaToolsIT {
    private static LocalCluster cluster;

    @TempDir
    private Path files;

    private KafkaTools tools;
    private String topic;

    @BeforeAll
    static void start() {
        cluster = LocalCluster.planned(3, Map.of("replica.fetch.wait.max.ms", "50"));
        for (int id : cluster.plan().ids()) {
            cluster.plan().settings(id).merge("log.dirs", "-second", (first, suffix) -> first + "," + first + suffix);
        }
        cluster.startAll();
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"3.9.2", "4.4.0"})
    void eachToolWorks(String version) throws IOException {
        tools = KafkaTools.of(new KafkaRelease(version));
        topic = "orders-" + version.charAt(0);
        assertThat(run("topics --create --topic TOPIC --replica-assignment 1:2:3 --config segment.bytes=1048576"))
                .contains("Created topic");
        cluster.clients().write(topic, 0, List.of("first", "second"));

        try (var writer = new BackgroundWriter(cluster.clients(), new TopicPartition(topic, 0))) {
            writer.awaitProgress();
            topics();
            configs();
            disks();
            records();
            groups();
            writer.awaitProgress();
            List<String> written = writer.stop();
            assertThat(cluster.clients().read(topic, 0)).isEqualTo(written);
            assertThat(run("get-offsets --topic-partitions TOPIC:0"))
                    .isEqualToIgnoringNewLines(topic + ":0:" + (written.size() + 2));
        }
        run("topics --delete --topic TOPIC");
        eventually(() -> assertThat(run("topics --list")).doesNotContain(topic));
    }

    @Test
    void kafka4sToolsSetGroupsAndSubscriptionsToMetrics() {
        tools = KafkaTools.of(KafkaRelease.V4_4);
        topic = "unused";
        run("configs --alter --group jobs --add-config share.auto.offset.reset=earliest");
        eventually(() -> assertThat(run("configs --describe --entity-type groups"))
                .contains("jobs", "DYNAMIC_GROUP_CONFIG:share.auto.offset.reset=earliest"));
        assertThat(attempt("configs --alter --group jobs --add-config share.delivery.count.limit=99")
                        .err())
                .contains("from 2 to 10");
        run("configs --alter --group jobs --delete-config share.auto.offset.reset");

        run("configs --alter --client-metrics watch --add-config metrics=[a.,b.],match=[client_id=nobody]");
        eventually(() -> assertThat(run("configs --describe --entity-type client-metrics"))
                .contains("watch", "metrics=a.,b.", "match=client_id=nobody"));
        run("configs --alter --client-metrics watch --delete-config metrics,match");
    }

    private void topics() {
        assertThat(attempt("topics --create --topic TOPIC").status()).isOne();
        run("topics --alter --topic TOPIC --partitions 3");
        eventually(() -> assertThat(run("topics --describe --topic TOPIC"))
                .contains("PartitionCount: 3", "ReplicationFactor: 3", "segment.bytes=1048576")
                .containsPattern("Partition: 0\\s+Leader: 1\\s+Replicas: 1,2,3\\s+Isr: 1,2,3"));
        assertThat(attempt("topics --alter --topic TOPIC --partitions 2").status())
                .isOne();
        assertThat(run("topics --describe --under-replicated-partitions")).isBlank();
    }

    private void configs() {
        run("configs --alter --topic TOPIC --add-config retention.ms=86400000,cleanup.policy=[delete]");
        eventually(() -> assertThat(run("configs --describe --topic TOPIC"))
                .contains(
                        "retention.ms=86400000 sensitive=false synonyms={DYNAMIC_TOPIC_CONFIG:retention.ms=86400000"));
        assertThat(attempt("configs --alter --topic TOPIC --add-config retention.ms=soon")
                        .err())
                .contains("Invalid value");

        run("configs --alter --broker-defaults --add-config min.insync.replicas=2");
        run("configs --alter --broker 2 --add-config log.retention.ms=7200000");
        eventually(() -> assertThat(run("configs --describe --broker-defaults")).contains("min.insync.replicas=2"));
        assertThat(run("configs --describe --broker 2 --all"))
                .contains("DYNAMIC_BROKER_CONFIG:log.retention.ms=7200000", "broker.id=2");
        run("configs --alter --broker 2 --delete-config log.retention.ms");
        assertThat(run("configs --describe --entity-type brokers")).doesNotContain("log.retention.ms");
        assertThat(attempt("configs --alter --broker 2 --add-config log.dirs=/elsewhere")
                        .err())
                .contains("Cannot update these configs dynamically");

        run(
                "configs --alter --user alice --client-defaults --add-config producer_byte_rate=1024,request_percentage=50");
        run("configs --alter --ip 192.0.2.1 --add-config connection_creation_rate=10");
        eventually(() -> assertThat(run("configs --describe --user alice --client-defaults"))
                .contains("producer_byte_rate=1024.0", "request_percentage=50.0"));
        eventually(() ->
                assertThat(run("configs --describe --entity-type ips")).contains("connection_creation_rate=10.0"));
        run("configs --alter --user alice --client-defaults --delete-config producer_byte_rate,request_percentage");

        run("configs --alter --broker-logger 1 --add-config dev.klamm.admin=WARN");
        assertThat(run("configs --describe --broker-logger 1")).contains("dev.klamm.admin=WARN");
        run("configs --alter --broker-logger 1 --delete-config dev.klamm.admin");
    }

    private void disks() throws IOException {
        Path first = cluster.plan().logDir(1);
        Path target = Files.exists(first.resolve(topic + "-0")) ? Path.of(first + "-second") : first;
        Path plan = write("""
                {"version":1,"partitions":[{"topic":"%s","partition":0,"replicas":[1,2,3],"log_dirs":["%s","any","any"]}]}
                """.formatted(topic, target));
        run("reassign-partitions --execute --replica-alter-log-dirs-throttle 50000000 --reassignment-json-file "
                + plan);
        eventually(() -> assertThat(run("reassign-partitions --verify --reassignment-json-file " + plan))
                .contains(
                        "Reassignment of replica " + topic + "-0-1 completed successfully",
                        "Clearing broker-level throttles"));

        String described = run("log-dirs --describe --broker-list 1 --topic-list TOPIC");
        JsonObject broker = new JsonObject(described.substring(described.indexOf('{')))
                .getJsonArray("brokers")
                .getJsonObject(0);
        assertThat(broker.getJsonArray("logDirs"))
                .hasSize(2)
                .map(JsonObject.class::cast)
                .filteredOn(directory -> directory.getString("logDir").equals(target.toString()))
                .singleElement()
                .satisfies(directory -> assertThat(directory.encode()).containsPattern(topic + "-0\",\"size\":[1-9]"));
    }

    private void records() throws IOException {
        Path plan = write("""
                {"version":1,"partitions":[{"topic":"%s","partition":0,"offset":2}]}
                """.formatted(topic));
        assertThat(run("delete-records --offset-json-file " + plan))
                .contains("partition: " + topic + "-0\tlow_watermark: 2");
        assertThat(run("get-offsets --topic TOPIC --time earliest").lines())
                .containsExactly(topic + ":0:2", topic + ":1:0", topic + ":2:0");
    }

    private void groups() {
        assertThat(run("consumer-groups --group TOPIC --topic TOPIC --reset-offsets --to-earliest --execute"))
                .containsPattern(topic + "\\s+0\\s+2");
        assertThat(run("consumer-groups --list").lines()).contains(topic);
        assertThat(run("consumer-groups --describe --group TOPIC"))
                .containsPattern(topic + "\\s+0\\s+2\\s+\\d+\\s+\\d+");
        assertThat(run("consumer-groups --describe --group TOPIC --state")).contains("Empty");
        assertThat(run("consumer-groups --delete-offsets --group TOPIC --topic TOPIC:1"))
                .contains("Successful");
        assertThat(run("consumer-groups --delete --group TOPIC")).contains("was successful");
    }

    private Path write(String json) throws IOException {
        return Files.writeString(Files.createTempFile(files, "plan", ".json"), json);
    }

    private String run(String line) {
        KafkaTools.Outcome outcome = attempt(line);
        assertThat(outcome.status()).as("%s: %s", line, outcome).isZero();
        return outcome.out();
    }

    private KafkaTools.Outcome attempt(String line) {
        String[] toolAndRest = line.replace("TOPIC", topic).split(" ", 2);
        return tools.attempt(
                toolAndRest[0],
                ("--bootstrap-server " + cluster.bootstrapServers() + " " + toolAndRest[1]).split(" ", -1));
    }
}
