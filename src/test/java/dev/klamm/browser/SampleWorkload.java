package dev.klamm.browser;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.klamm.testing.Clients;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;

/** Data for the pages to show: a shop's topics, a slow stream of records, and groups with and without lag. */
final class SampleWorkload implements AutoCloseable {
    /** Runs a script if it is ever parsed as HTML, and needs escaping in a URL too. */
    static final String MARKUP = "<img src=x onerror=alert(1)><b id=injected>\"a/b?c#d%</b>";

    private static final List<String> CITIES = List.of("Zürich", "東京", "São Paulo", "Αθήνα", "Oslo", "Київ");

    private final Random random = new Random(1);
    private final ScheduledExecutorService thread = Executors.newSingleThreadScheduledExecutor();
    private final List<KafkaConsumer<String, String>> consumers = new ArrayList<>();
    private final Clients clients;
    private final Admin admin;
    private final KafkaProducer<String, String> producer;
    private int ticks;

    @SuppressWarnings("FutureReturnValueIgnored") // The tests notice if the records stop.
    SampleWorkload(Clients clients) {
        this.clients = clients;
        admin = clients.admin();
        done(admin.createTopics(List.of(
                        new NewTopic("orders", 6, (short) 3).configs(Map.of("min.insync.replicas", "2")),
                        new NewTopic("payments", 3, (short) 3).configs(Map.of("retention.ms", "2592000000")),
                        new NewTopic("clickstream", 4, (short) 2),
                        new NewTopic("sensor-readings", 60, (short) 1)))
                .all());
        producer = clients.producer(Map.of("client.id", "storefront", "max.block.ms", "5000"));
        join("billing", "billing-1", "orders", "payments");
        join("billing", "billing-2", "orders", "payments");
        join("recommendations", "ranker", "clickstream");
        join(MARKUP, MARKUP, "payments");
        commit("nightly-export", new TopicPartition("orders", 0), 0);
        thread.scheduleWithFixedDelay(this::tick, 0, 250, TimeUnit.MILLISECONDS);
    }

    Admin admin() {
        return admin;
    }

    void commit(String group, TopicPartition partition, long offset) {
        done(admin.alterConsumerGroupOffsets(group, Map.of(partition, new OffsetAndMetadata(offset)))
                .all());
    }

    static <T> T done(KafkaFuture<T> future) {
        return future.toCompletionStage().toCompletableFuture().join();
    }

    @Override
    public void close() throws InterruptedException {
        thread.execute(() -> consumers.forEach(consumer -> consumer.close(CloseOptions.timeout(Duration.ZERO))));
        thread.shutdown();
        thread.awaitTermination(Clients.TIMEOUT.toSeconds(), TimeUnit.SECONDS);
        producer.close(Duration.ZERO);
        admin.close(Duration.ZERO);
    }

    private void join(String group, String clientId, String... topics) {
        var consumer = clients.consumer(Map.of(
                "group.id", group,
                "client.id", clientId,
                "max.poll.records", "40",
                "heartbeat.interval.ms", "1000",
                "auto.commit.interval.ms", "1000"));
        consumer.subscribe(List.of(topics));
        consumers.add(consumer);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Some are lost when a test kills a broker.
    private void tick() {
        int orders = 8 + (int) (4 * Math.sin(ticks++ / 25.0)) + random.nextInt(3);
        for (int i = 0; i < orders; i++) producer.send(order());
        for (int i = 0; i < orders / 2; i++)
            producer.send(new ProducerRecord<>("payments", "paid " + random.nextInt(500)));
        for (int i = 0; i < orders * 6; i++) {
            producer.send(
                    new ProducerRecord<>("clickstream", "s" + random.nextInt(99), "GET /item/" + random.nextInt(9999)));
        }
        consumers.forEach(consumer -> consumer.poll(Duration.ZERO));
    }

    private ProducerRecord<String, String> order() {
        String customer = "customer-" + (1000 + random.nextInt(9000));
        String value = String.format(
                Locale.ROOT,
                "{\"customer\":\"%s\",\"city\":\"%s\",\"total\":%.2f,\"gift\":%b,\"items\":[{\"sku\":\"K-%d\",\"count\":%d}]}",
                customer,
                CITIES.get(random.nextInt(CITIES.size())),
                5 + 300 * random.nextDouble(),
                random.nextBoolean(),
                random.nextInt(900),
                1 + random.nextInt(3));
        var record = new ProducerRecord<>("orders", customer, value);
        record.headers().add("trace-id", Long.toHexString(random.nextLong()).getBytes(UTF_8));
        return record;
    }
}
