package dev.klamm.faults;

import static dev.klamm.testing.Clients.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.klamm.testing.BrokerProcess;
import dev.klamm.testing.Clients;
import dev.klamm.testing.ClusterPlan;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@Tag("faults")
@EnabledOnOs(OS.LINUX)
class OpenFileLimitIT {
    private static final List<TopicPartition> PARTITIONS = IntStream.range(0, 3000)
            .mapToObj(index -> new TopicPartition("wide", index))
            .toList();

    @TempDir
    Path directory;

    /** Single requests name all the partitions, so each would hold more files open than the process may. */
    @Test
    void aBrokerWithFewerDescriptorsThanPartitionsWritesAndReadsThemAll() throws IOException {
        var plan = new ClusterPlan(directory, 1, Map.of("zookeeper.embedded.port", "0"));
        Path output = directory.resolve("output");
        Process broker = launch(plan.settings(1), output);
        try {
            await().atMost(PATIENCE).until(() -> Files.readString(output).contains("\n  data "));
            var clients = new Clients(plan.bootstrapServers());
            clients.createTopic("wide", PARTITIONS.size(), 1);

            var producer = clients.producer(Map.of("linger.ms", 500, "batch.size", 256));
            try {
                var acknowledgements = PARTITIONS.stream()
                        .map(each -> producer.send(new ProducerRecord<>("wide", each.partition(), "key", "value")))
                        .toList();
                await().atMost(PATIENCE)
                        .failFast(() -> !broker.isAlive())
                        .until(() -> acknowledgements.stream().allMatch(each -> each.isDone()));
            } finally {
                producer.close(Duration.ZERO);
            }

            Set<Integer> read = new HashSet<>();
            try (var consumer = clients.consumer(Map.of("max.poll.records", PARTITIONS.size()))) {
                consumer.assign(PARTITIONS);
                PARTITIONS.forEach(partition -> consumer.seek(partition, 0));
                await().atMost(PATIENCE).failFast(() -> !broker.isAlive()).until(() -> {
                    consumer.poll(Duration.ofMillis(100)).forEach(record -> read.add(record.partition()));
                    return read.size() == PARTITIONS.size();
                });
            }
        } finally {
            broker.destroyForcibly().onExit().join();
            assertThat(Files.readString(output)).doesNotContain("Too many open files", "offline");
        }
    }

    private static Process launch(Map<String, String> settings, Path output) throws IOException {
        List<String> command = new ArrayList<>(List.of("sh", "-c", "ulimit -n 1024 && exec \"$@\"", "sh"));
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(List.of("-Xmx512m", "-XX:TieredStopAtLevel=1"));
        command.addAll(BrokerProcess.program());
        settings.forEach((key, value) -> command.addAll(List.of("--override", key + "=" + value)));
        return new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
    }
}
