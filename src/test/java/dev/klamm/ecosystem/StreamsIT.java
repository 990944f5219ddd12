package dev.klamm.ecosystem;

import static org.apache.kafka.common.IsolationLevel.READ_COMMITTED;
import static org.apache.kafka.common.IsolationLevel.READ_UNCOMMITTED;

import dev.klamm.metadata.InternalTopic;
import dev.klamm.testing.ChildProcess;
import dev.klamm.testing.Clients;
import dev.klamm.testing.ProcessCluster;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/**
 * The application runs under both group protocols at once, through the same faults. Its state stores are in memory, so
 * each incarnation rebuilds them from their changelogs.
 */
@Tag("external")
class StreamsIT {
    private static final int PARTITIONS = 3;
    private static final int ORDERS_AS_PROGRESS = 20;
    private static final String LAST_ORDER_BEFORE_KILL = "fatal";
    private static final List<String> SUFFIXES = List.of("", "-streams");

    private final OrderTraffic orders = new OrderTraffic();
    private EcosystemFixture fixture;
    private ProcessCluster cluster;
    private Clients clients;
    private KafkaProducer<String, String> producer;
    private List<Results> results;

    private record Results(TopicTailer paid, TopicTailer counts) {}

    @BeforeEach
    void startCluster(@TempDir(cleanup = CleanupMode.ON_SUCCESS) Path directory) {
        fixture = new EcosystemFixture(
                directory,
                "group.streams.initial.rebalance.delay.ms=0",
                "group.streams.min.session.timeout.ms=6000",
                "group.streams.session.timeout.ms=6000",
                "group.streams.min.heartbeat.interval.ms=500",
                "group.streams.heartbeat.interval.ms=500");
        cluster = fixture.cluster();
        cluster.awaitWhole();
        clients = new Clients(cluster.bootstrapServers());
        OrderTraffic.TOPICS.forEach(topic -> clients.createTopic(topic, PARTITIONS, 3));
        List.of("paid-streams", "counts-streams").forEach(topic -> clients.createTopic(topic, PARTITIONS, 3));
        producer = clients.producer(
                Map.of("delivery.timeout.ms", Integer.MAX_VALUE, "metadata.recovery.strategy", "none"));
        results = SUFFIXES.stream()
                .map(suffix -> new Results(
                        new TopicTailer(clients, "paid" + suffix, PARTITIONS, READ_COMMITTED),
                        new TopicTailer(clients, "counts" + suffix, PARTITIONS, READ_COMMITTED)))
                .toList();
    }

    @AfterEach
    void stopAll() {
        try (EcosystemFixture all = fixture) {
            producer.close(Duration.ZERO);
            for (Results each : results) {
                each.paid().close();
                each.counts().close();
            }
        }
    }

    @Test
    void resultsAreExactThoughTheApplicationAndTheBrokersAreKilled() {
        ChildProcess application = startApplication(LAST_ORDER_BEFORE_KILL);
        awaitProgress();
        try (var classic = new TopicTailer(clients, "paid", PARTITIONS, READ_UNCOMMITTED);
                var streams = new TopicTailer(clients, "paid-streams", PARTITIONS, READ_UNCOMMITTED)) {
            List<TopicTailer> attempts = List.of(classic, streams);
            orders.send(producer, LAST_ORDER_BEFORE_KILL);
            fixture.await(
                    "a result that is not committed",
                    () -> attempts.stream().allMatch(each -> attemptsAtTheLastOrder(each) == 1));
            application.kill();
            application = startApplication("none");
            fixture.await(
                    "that result again", () -> attempts.stream().allMatch(each -> attemptsAtTheLastOrder(each) > 1));
        }

        List<ChildProcess> brokers = cluster.processes();
        for (ChildProcess broker : brokers) {
            awaitProgress();
            broker.kill();
            awaitProgress();
            broker.start();
            cluster.awaitWhole("paid", InternalTopic.TRANSACTION_STATE, InternalTopic.CONSUMER_OFFSETS);
        }
        awaitProgress();
        brokers.forEach(ChildProcess::kill);
        application.kill();
        brokers.forEach(ChildProcess::start);
        application.start();
        awaitProgress();

        fixture.await(
                "every result",
                () -> results.stream().allMatch(each -> orders.haveResultsIn(each.paid(), each.counts())));
        results.forEach(each -> orders.assertExactResultsIn(each.paid(), each.counts()));
    }

    private ChildProcess startApplication(String lastOrder) {
        return OrderTraffic.startApplication(
                fixture, cluster.bootstrapServers(), lastOrder, List.of("classic", "streams"));
    }

    /** Keeps producing orders until some that were produced after this call have passed through both stages. */
    private void awaitProgress() {
        int goal = orders.count() + ORDERS_AS_PROGRESS;
        fixture.await("the application to catch up", () -> {
            orders.send(producer);
            orders.send(producer);
            return results.stream()
                    .allMatch(each -> each.paid().read().size() >= goal
                            && each.counts().read().size() >= goal);
        });
    }

    private static long attemptsAtTheLastOrder(TopicTailer attempts) {
        return attempts.read().stream()
                .filter(record -> record.key().equals(LAST_ORDER_BEFORE_KILL))
                .count();
    }
}
