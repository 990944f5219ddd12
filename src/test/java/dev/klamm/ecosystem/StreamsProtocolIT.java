package dev.klamm.ecosystem;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.testing.BrokerProcess;
import dev.klamm.testing.ChildProcess;
import dev.klamm.testing.KafkaRelease;
import dev.klamm.testing.Ports;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** Kafka Streams and Kafka's streams-groups tool against one broker. They share a JVM, whose start is most of the cost. */
@Tag("external")
class StreamsProtocolIT {
    private static final Path PROGRAM = Path.of("src/test/resources/ecosystem/CountedWords.java.txt");

    @Test
    void anApplicationMovesToTheProtocolFailsOverAndMovesBack(
            @TempDir(cleanup = CleanupMode.ON_SUCCESS) Path directory) {
        Map<String, String> settings = new HashMap<>(Map.of(
                "listeners",
                "PLAINTEXT://127.0.0.1:" + Ports.free(),
                "zookeeper.embedded.port",
                "" + Ports.free(),
                "dashboard.port",
                "0",
                "log.dirs",
                directory.resolve("data").toString(),
                "offsets.topic.num.partitions",
                "1",
                "group.initial.rebalance.delay.ms",
                "0"));
        settings.putAll(Map.of(
                "group.streams.initial.rebalance.delay.ms", "0",
                "group.streams.assignment.interval.ms", "0",
                "group.streams.min.heartbeat.interval.ms", "200",
                "group.streams.heartbeat.interval.ms", "200",
                "group.streams.num.standby.replicas", "1"));
        try (BrokerProcess broker = BrokerProcess.launch(settings).awaitBanner()) {
            List<String> command = new ArrayList<>(List.of(ChildProcess.JAVA));
            command.addAll(EcosystemFixture.SMALL_JVM);
            String classPath =
                    KafkaRelease.V4_4.classPathOf("kafka-streams") + File.pathSeparator + KafkaRelease.V4_4.classPath();
            command.addAll(List.of(
                    "-Dorg.slf4j.simpleLogger.defaultLogLevel=error",
                    "-cp",
                    classPath,
                    "--source=17",
                    PROGRAM.toAbsolutePath().toString(),
                    broker.bootstrapServers(),
                    directory.toString()));

            String output;
            try (var program = new ChildProcess(command, directory.resolve("application.log"))) {
                program.runToEnd();
                output = program.output().replaceAll("[ \t]+", " ");
            }

            assertThat(output)
                    .containsSubsequence(
                            "classic counts 1",
                            "both instances agree on who has the word, and on its standby",
                            "streams counts 2",
                            "> --list --state",
                            "words Stable",
                            "> --describe --members",
                            "ACTIVE: ",
                            "STANDBY: ",
                            "the standby counts 3",
                            "> --describe --offsets",
                            "words text 0 ",
                            "classic counts 4",
                            "streams counts 5",
                            "> --reset-offsets",
                            "words text 0 0",
                            "> --delete ",
                            "was successful",
                            "topics left: [text]",
                            "the application was shut down");
        }
    }
}
