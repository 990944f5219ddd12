package dev.klamm.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import dev.klamm.testing.Clients;
import dev.klamm.testing.LocalCluster;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.kafka.clients.admin.NewPartitionReassignment;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.LoggerFactory;

/** What brokers log of faults that are retried. */
@Tag("faults")
class LastingFaultsIT {
    private static final int BATCH_LENGTH_AT = 8;

    private final Logger logger = (Logger) LoggerFactory.getLogger("dev.klamm");
    private final Level level = logger.getLevel();
    private final ListAppender<ILoggingEvent> events = new ListAppender<>();

    @BeforeEach
    void listen() {
        events.list = new CopyOnWriteArrayList<>();
        events.start();
        logger.addAppender(events);
        logger.setLevel(Level.INFO);
        logger.setAdditive(false);
    }

    @AfterEach
    void stopListening() {
        logger.detachAppender(events);
        logger.setLevel(level);
        logger.setAdditive(true);
    }

    @ParameterizedTest
    @ValueSource(strings = {"classic", "consumer"})
    void aGroupThatIsTooLargeIsLoggedOnceAndWhenItFits(String protocol) {
        try (var cluster = LocalCluster.start(1, Map.of("message.max.bytes", "2000"))) {
            cluster.clients().createTopic("t", 1, 1);
            String group = "large-" + protocol;
            for (int attempt = 0; attempt < 3; attempt++) {
                assertThatThrownBy(() -> join(cluster, group, protocol, "c".repeat(3000)))
                        .isInstanceOf(KafkaException.class);
            }
            assertThat(lines("too large to store")).hasSize(1);

            join(cluster, group, protocol, "c");
            assertThat(lines("is stored again")).singleElement().asString().contains(group, " failures in ");
        }
    }

    @Test
    void aReplicaThatCannotBeCopiedIsLoggedOnceAndWhenItCan() throws Exception {
        try (var cluster = LocalCluster.start(2);
                var admin = cluster.clients().admin()) {
            cluster.clients().createTopic(new NewTopic("t", Map.of(0, List.of(1))));
            cluster.clients().write("t", 0, List.of("v"));
            Path segment = cluster.plan().logDir(1).resolve("t-0/00000000000000000000.log");
            try (var file = new RandomAccessFile(segment.toFile(), "rw")) {
                file.seek(BATCH_LENGTH_AT);
                file.write(1);
                admin.alterPartitionReassignments(Map.of(
                                new TopicPartition("t", 0), Optional.of(new NewPartitionReassignment(List.of(1, 2)))))
                        .all()
                        .get();
                await().atMost(Duration.ofSeconds(25))
                        .until(() -> !lines("Cannot copy t-0").isEmpty());

                file.seek(BATCH_LENGTH_AT);
                file.write(0);
            }
            await().atMost(Clients.TIMEOUT)
                    .until(() -> !lines("t-0 is copied from broker 1 again").isEmpty());
            assertThat(lines("Cannot copy t-0")).singleElement().asString().containsPattern("\\(\\d\\d failures in");
        }
    }

    @Test
    void anOutageOfZooKeeperIsLoggedOnceAndWhenItEnds() {
        try (var cluster = LocalCluster.start(2)) {
            cluster.stopBroker(1);
            await().atMost(Clients.TIMEOUT)
                    .until(() -> !lines("Cannot reach ZooKeeper").isEmpty());

            cluster.startBroker(1);
            await().atMost(Clients.TIMEOUT)
                    .until(() -> !lines("ZooKeeper can be reached again").isEmpty());
            assertThat(lines("Cannot reach ZooKeeper")).hasSize(1);
        }
    }

    @Test
    void aRestartOfALeaderIsNoFault() {
        try (var cluster = LocalCluster.start(2)) {
            cluster.clients().createTopic(new NewTopic("t", Map.of(0, List.of(2, 1))));
            cluster.clients().write("t", 0, List.of("v"));

            cluster.restart(2);
            cluster.clients().write("t", 0, List.of("w"));

            assertThat(events.list).noneMatch(event -> event.getLevel().isGreaterOrEqual(Level.WARN));
        }
    }

    private static void join(LocalCluster cluster, String group, String protocol, String clientId) {
        try (var consumer = cluster.clients()
                .consumer(Map.of("group.id", group, "group.protocol", protocol, "client.id", clientId))) {
            consumer.subscribe(List.of("t"));
            await().atMost(Clients.TIMEOUT).pollInSameThread().until(() -> {
                consumer.poll(Duration.ofMillis(50));
                return !consumer.assignment().isEmpty();
            });
        }
    }

    private List<String> lines(String part) {
        return events.list.stream()
                .map(ILoggingEvent::getFormattedMessage)
                .filter(line -> line.contains(part))
                .toList();
    }
}
