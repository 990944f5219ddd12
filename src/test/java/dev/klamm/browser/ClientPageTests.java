package dev.klamm.browser;

import static dev.klamm.browser.SampleWorkload.MARKUP;
import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.testing.MetricsSubscriptions;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

/** The metrics that clients push. */
abstract class ClientPageTests extends SharedFixtureTests {
    @Test
    void thePageSaysHowToSubscribeAndThenShowsTheSlowestClientFirst() {
        fixture.visit("/clients").awaitText("main", "No client pushes its metrics.", "--client-metrics");
        browser.look("client-metrics-none");
        String servers = Stream.of(1, 2, 3)
                .map(id -> fixture.broker(id).bootstrapServers())
                .collect(Collectors.joining(","));
        MetricsSubscriptions.subscribe(fixture.workload.admin(), servers, "pushing-.*", "org.apache.kafka.");

        try (var producer = fixture.clients.producer(Map.of("client.id", "pushing-" + MARKUP));
                var consumer = fixture.clients.consumer(
                        Map.of("client.id", "pushing-reader", "group.id", "billing", "enable.auto.commit", false))) {
            consumer.assign(List.of(new TopicPartition("clickstream", 0)));
            browser.eventually(() -> {
                producer.send(new ProducerRecord<>("clickstream", "GET /")).get();
                consumer.poll(Duration.ofMillis(100));
                assertThat(browser.column("Between polls"))
                        .hasSize(2)
                        .first()
                        .asString()
                        .contains("at most");
                assertThat(browser.column("Queue time")).last().asString().contains("at most");
                assertThat(browser.column("Client id")).last().asString().contains(MARKUP, "apache-kafka-java");
            });
            browser.look("client-metrics");

            browser.click("pushing-" + MARKUP);
            browser.awaitText("main", "Instance id", "producer.buffer.total.bytes", "32 MiB");
            browser.look("client-metrics-one");
        }
    }
}
