package dev.klamm.faults;

import static dev.klamm.testing.Clients.TIMEOUT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.contentOf;
import static org.awaitility.Awaitility.await;

import dev.klamm.log.io.DescriptorExhaustionProgram;
import dev.klamm.protocol.Apis;
import dev.klamm.testing.BrokerProcess;
import dev.klamm.testing.ChildProcess;
import dev.klamm.testing.Clients;
import dev.klamm.testing.ClusterPlan;
import dev.klamm.testing.WireClient;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FetchRequestData.FetchPartition;
import org.apache.kafka.common.message.FetchRequestData.FetchTopic;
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

    /** More than the readers' share of 1,024 descriptors. */
    private static final int FETCHED_PARTITIONS = 400;

    @TempDir
    Path directory;

    /** Single requests name all the partitions, so each would hold more files open than the process may. */
    @Test
    void aBrokerWithFewerDescriptorsThanPartitionsWritesAndReadsThemAll() throws IOException {
        var plan = new ClusterPlan(directory, 1, Map.of("zookeeper.embedded.port", "0"));
        Path output = directory.resolve("output");
        ChildProcess broker = launch(plan.settings(1), output);
        try {
            BrokerProcess.awaitBannerOf(broker);
            var clients = new Clients(plan.bootstrapServers());
            clients.createTopic("wide", PARTITIONS.size(), 1);

            var producer = clients.producer(Map.of("linger.ms", 500, "batch.size", 256));
            try {
                var acknowledgements = PARTITIONS.stream()
                        .map(each -> producer.send(new ProducerRecord<>("wide", each.partition(), "key", "value")))
                        .toList();
                await().atMost(TIMEOUT)
                        .failFast(() -> !broker.isAlive())
                        .until(() -> acknowledgements.stream().allMatch(each -> each.isDone()));
            } finally {
                producer.close(Duration.ZERO);
            }

            Set<Integer> read = new HashSet<>();
            try (var consumer = clients.consumer(Map.of("max.poll.records", PARTITIONS.size()))) {
                consumer.assign(PARTITIONS);
                PARTITIONS.forEach(partition -> consumer.seek(partition, 0));
                await().atMost(TIMEOUT).failFast(() -> !broker.isAlive()).until(() -> {
                    consumer.poll(Duration.ofMillis(100)).forEach(record -> read.add(record.partition()));
                    return read.size() == PARTITIONS.size();
                });
            }
        } finally {
            broker.kill();
            assertThat(Files.readString(output)).doesNotContain("Too many open files", "offline");
        }
    }

    @Test
    void aConsumerThatStopsReadingOrWaitsForMoreKeepsNoRecordsFromOthers() throws IOException {
        var plan = new ClusterPlan(directory, 1, Map.of("zookeeper.embedded.port", "0"));
        Path output = directory.resolve("output");
        ChildProcess broker = launch(plan.settings(1), output);
        try (var stalled = new Socket()) {
            BrokerProcess.awaitBannerOf(broker);
            var clients = new Clients(plan.bootstrapServers());
            clients.createTopic("wide", FETCHED_PARTITIONS + 1, 1);
            // The first partition fills the socket. The others are large enough to be sent from their files.
            clients.write("wide", 0, Collections.nCopies(20, "x".repeat(800_000)));
            try (var producer = clients.producer()) {
                var acknowledgements = IntStream.range(1, FETCHED_PARTITIONS)
                        .mapToObj(index -> producer.send(new ProducerRecord<>("wide", index, null, "x".repeat(20_000))))
                        .toList();
                acknowledgements.forEach(each -> assertThat(each).succeedsWithin(TIMEOUT));
            }
            int port = Integer.parseInt(plan.bootstrapServers().replaceFirst(".*:", ""));
            stalled.setReceiveBufferSize(4096);
            stalled.setSoTimeout((int) TIMEOUT.toMillis());
            stalled.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
            stalled.getOutputStream().write(WireClient.frame(Apis.FETCH, 12, 0, wideFetch()));
            assertThat(new DataInputStream(stalled.getInputStream()).readInt()).isGreaterThan(16_000_000);

            clients.write("wide", FETCHED_PARTITIONS, List.of("for another consumer"));
            assertThat(clients.read("wide", FETCHED_PARTITIONS)).containsExactly("for another consumer");

            try (var waiting = new WireClient(port)) {
                var forMore = wideFetch().setMinBytes(Integer.MAX_VALUE).setMaxWaitMs(Integer.MAX_VALUE);
                assertThat(waiting.send(Apis.FETCH, 12, forMore).responses()).isNotEmpty();
            }
        } finally {
            broker.kill();
        }
    }

    /** The C library words its errors in the user's language, if it has the translation. */
    @Test
    void anOpenWaitsForADescriptorInAnyLanguage() throws Exception {
        Path output = directory.resolve("output");
        var builder = new ProcessBuilder(java("-cp", System.getProperty("java.class.path")))
                .redirectErrorStream(true)
                .redirectOutput(output.toFile());
        builder.command().addAll(List.of(DescriptorExhaustionProgram.class.getName(), output.toString()));
        builder.environment().putAll(Map.of("LC_ALL", "C.UTF-8", "LANGUAGE", "de"));

        assertThat(builder.start().waitFor())
                .as(() -> contentOf(output.toFile()))
                .isZero();
    }

    private static FetchRequestData wideFetch() {
        var partitions = IntStream.range(0, FETCHED_PARTITIONS)
                .mapToObj(index -> new FetchPartition().setPartition(index).setPartitionMaxBytes(20 << 20))
                .toList();
        return new FetchRequestData()
                .setTopics(List.of(new FetchTopic().setTopic("wide").setPartitions(partitions)));
    }

    private static ChildProcess launch(Map<String, String> settings, Path output) {
        List<String> command = java("-Xmx512m", "-XX:TieredStopAtLevel=1");
        command.addAll(BrokerProcess.program());
        command.addAll(BrokerProcess.overrides(settings));
        var broker = new ChildProcess(command, output);
        broker.start();
        return broker;
    }

    private static List<String> java(String... options) {
        List<String> command = new ArrayList<>(List.of("sh", "-c", "ulimit -n 1024 && exec \"$@\"", "sh"));
        command.add(ChildProcess.JAVA);
        command.addAll(List.of(options));
        return command;
    }
}
