package dev.klamm.ecosystem;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.testing.ChildProcess;
import dev.klamm.testing.KafkaRelease;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;

/** The input of a stateful, exactly-once Kafka Streams application, and the results that it must give. */
public final class OrderTraffic {
    public static final List<String> TOPICS = List.of("orders", "payments", "paid", "counts");

    private static final Path APPLICATION = Path.of("src/test/resources/ecosystem/PaidOrders.java.txt");
    private static final int CUSTOMERS = 7;
    private static final int ORDERS_A_SECOND = 100;

    private final long firstOrderMs = Instant.now().minus(Duration.ofHours(1)).toEpochMilli();
    private final List<String> expectedPaid = new ArrayList<>();
    private final List<String> expectedCounts = new ArrayList<>();
    private final Map<String, Integer> countByWindow = new HashMap<>();

    /** The application hangs after {@code lastOrder}, with that order's transaction open. */
    public static ChildProcess startApplication(EcosystemFixture fixture, String bootstrapServers, String lastOrder) {
        return startApplication(fixture, bootstrapServers, lastOrder, List.of("classic"));
    }

    /** One process with a copy of the application for each group protocol. */
    static ChildProcess startApplication(
            EcosystemFixture fixture, String bootstrapServers, String lastOrder, List<String> protocols) {
        String state = fixture.cluster().directory().resolve("state").toString();
        List<String> arguments =
                new ArrayList<>(List.of("--source=17", APPLICATION.toString(), bootstrapServers, state, lastOrder));
        arguments.addAll(protocols);
        return fixture.start(
                "application", KafkaRelease.V4_4.classPathOf("kafka-streams"), arguments.toArray(String[]::new));
    }

    public int count() {
        return expectedPaid.size();
    }

    public void send(Producer<String, String> producer) {
        send(producer, "order-" + count());
    }

    public void send(Producer<String, String> producer, String id) {
        int number = count();
        long timeMs = firstOrderMs + number * 1000L / ORDERS_A_SECOND;
        String customer = "customer-" + number % CUSTOMERS;
        var unused = producer.send(new ProducerRecord<>("orders", null, timeMs, id, customer));
        unused = producer.send(new ProducerRecord<>("payments", null, timeMs, id, Integer.toString(number)));
        String window = customer + "@" + timeMs / 1000 * 1000;
        expectedPaid.add(id + "=" + customer + " " + number);
        expectedCounts.add(window + "=" + countByWindow.merge(window, 1, Integer::sum));
    }

    public boolean haveResultsIn(TopicTailer paid, TopicTailer counts) {
        return paid.keysAndValues().containsAll(expectedPaid) && counts.read().size() >= expectedCounts.size();
    }

    public void assertExactResultsIn(TopicTailer paid, TopicTailer counts) {
        assertThat(paid.keysAndValues()).containsExactlyInAnyOrderElementsOf(expectedPaid);
        assertThat(counts.keysAndValues()).containsExactlyInAnyOrderElementsOf(expectedCounts);
    }
}
