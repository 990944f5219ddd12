package dev.klamm.broker;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.klamm.testing.Clients;
import dev.klamm.testing.LocalCluster;
import io.vertx.core.internal.VertxInternal;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class StuckLoopTest {
    private final HttpClient http = HttpClient.newHttpClient();

    @Test
    void healthChecksAreAnsweredAndFailForAsLongAsALoopIsStuck() throws Exception {
        var release = new CompletableFuture<Void>();
        try (LocalCluster cluster = LocalCluster.start(1, Map.of("stall.detection.timeout.ms", "1000"))) {
            Broker broker = cluster.broker(1);
            broker.base().loop().execute(release::join);

            await().atMost(Clients.TIMEOUT)
                    .until(() -> get(broker, "/health/live").statusCode() == 503);

            assertThat(get(broker, "/health/live").body()).containsPattern("The event loop \\d+ has not turned");
            assertThat(get(broker, "/health/ready").statusCode()).isEqualTo(503);
            assertThat(get(broker, "/metrics").body()).contains("klamm_broker_stalled 1");
            release.complete(null);
            await().atMost(Clients.TIMEOUT)
                    .until(() -> get(broker, "/health/live").statusCode() == 200);
        } finally {
            release.complete(null);
        }
    }

    @Test
    @Tag("faults")
    void aControllerRequestThatNeverEndsFailsTheHealthChecks() throws Exception {
        var release = new CompletableFuture<Void>();
        var settings = Map.of("stall.detection.timeout.ms", "1000", "zookeeper.session.timeout.ms", "3000");
        try (LocalCluster cluster = LocalCluster.start(1, settings);
                Admin admin = cluster.clients().admin()) {
            Broker broker = cluster.broker(1);
            try {
                // Threads that wait for a lock are not blamed on the disk.
                for (int i = 0; i < 64; i++) {
                    broker.base().logs().directoryWork().get(0).execute(release::join);
                }
                var unused = admin.createTopics(List.of(new NewTopic("t", 1, (short) 1)));

                String body = await().atMost(Clients.TIMEOUT)
                        .until(
                                () -> get(broker, "/health/live").body(),
                                text -> text.contains("A request of the controller"));

                assertThat(body).as("ZooKeeper's calls time out first").containsPattern("for (9|\\d\\d) s");
            } finally {
                release.complete(null);
            }
            await().atMost(Clients.TIMEOUT).until(broker::isReady);
            cluster.clients().write("t", 0, List.of("after"));
        }
    }

    @Test
    @Tag("faults")
    void aProducerThatWaitsForAStuckLeaderIsSentToItsSuccessor() throws Exception {
        var release = new CompletableFuture<Void>();
        var settings = Map.of("stall.detection.timeout.ms", "6000", "failure.detection.timeout.ms", "1000");
        var longTimeouts = Map.of("request.timeout.ms", 100_000, "delivery.timeout.ms", 200_000);
        try (LocalCluster cluster = LocalCluster.start(3, settings);
                KafkaProducer<String, String> producer = cluster.clients().producer(longTimeouts)) {
            try {
                cluster.clients().createTopic(new NewTopic("t", Map.of(0, List.of(1, 2, 3))));
                producer.send(new ProducerRecord<>("t", "before")).get();
                // With no other connection, the client may wait for a new one to the stuck broker to get its metadata.
                cluster.clients().createTopic(new NewTopic("other", Map.of(0, List.of(2, 3))));
                producer.send(new ProducerRecord<>("other", "connects")).get();
                var vertx = (VertxInternal) cluster.broker(1).base().vertx();
                vertx.eventLoopGroup().forEach(loop -> loop.execute(release::join));

                producer.send(new ProducerRecord<>("t", "during")).get(Clients.TIMEOUT.toSeconds(), SECONDS);
            } finally {
                release.complete(null);
            }
            assertThat(cluster.clients().read("t", 0)).containsExactly("before", "during");
        }
    }

    private HttpResponse<String> get(Broker broker, String path) throws IOException, InterruptedException {
        var request = HttpRequest.newBuilder(broker.dashboard().resolve(path))
                .timeout(Clients.TIMEOUT)
                .build();
        return http.send(request, BodyHandlers.ofString());
    }
}
