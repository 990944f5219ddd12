package dev.klamm.telemetry;

import static dev.klamm.telemetry.OtlpSamples.gauge;
import static dev.klamm.telemetry.OtlpSamples.sum;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.shaded.io.opentelemetry.proto.metrics.v1.Metric;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TelemetryStoreTest {
    static final Pattern VALID_LINE = Pattern.compile(
            "# (HELP|TYPE) klamm_\\w+ [ -~]+|klamm_\\w+\\{([a-zA-Z]\\w*=\"([^\"\\\\\\n]|\\\\[\"\\\\])*+\",?)++} [-0-9.E]+");

    private static final int ROOM = 4;
    private static final int INTERVAL_MS = 30_000;

    private long nowMs;
    private MatchedSubscriptions matched = new MatchedSubscriptions(0, List.of("*"), INTERVAL_MS);
    private TelemetryStore store = new TelemetryStore(ROOM * InstanceMetrics.MIN_BYTES, () -> nowMs);

    @Test
    void deltasAddUpAndOtherValuesAreReplaced() throws IOException {
        TelemetryClient client = client("ann", "a", 1);
        push(client, sum("delta", true, 2), sum("rare", true, 5), sum("whole", false, 2), gauge("gone", 1));
        push(client, sum("delta", true, 3), sum("whole", false, 3));
        assertThat(values()).containsExactly("delta 5.0", "rare 5.0", "whole 3.0");

        matched = new MatchedSubscriptions(0, List.of("delta"), INTERVAL_MS);
        push(client, sum("delta", true, 1), sum("whole", false, 4));
        assertThat(values()).containsExactly("delta 6.0");
    }

    @Test
    void anInstanceIsDroppedWhenItEndsOrMissesThreePushes() throws IOException {
        TelemetryClient ending = client("ann", "a", 1);
        push(ending, gauge("ending", 1));
        push(client("ann", "a", 2), gauge("silent", 1));
        store.onTerminated(ending);

        nowMs = 3 * INTERVAL_MS - 1;
        assertThat(values()).containsExactly("silent 1.0");
        nowMs++;
        assertThat(values()).isEmpty();
    }

    @Test
    void anotherClientWithTheSameIdNeitherOverwritesNorEndsAnInstance() throws IOException {
        TelemetryClient first = client("ann", "a", 1);
        push(first, gauge("value", 1));
        var otherHost = new TelemetryClient(first.instanceId(), "ann", "app", "b", 1, "", "");

        assertThat(push(otherHost, gauge("value", 2)).instances()).isOne();
        store.onTerminated(otherHost);
        push(new TelemetryClient(first.instanceId(), "bob", "app", "a", 1, "", ""), gauge("value", 3));

        assertThat(values()).containsExactly("value 1.0", "value 3.0");
    }

    @ParameterizedTest
    @CsvSource({"eve, a, 1", "ann, b, 1", "ann, a, 0"})
    void aClientThatInventsIdsDisplacesOnlyItsOwn(String user, String host, int portStep) throws IOException {
        push(client("ann", "a", 1), gauge("early", 1));
        int dropped = 0;
        for (int i = 0; i < 20; i++) {
            dropped += push(client(user, host, 100 + i * portStep), gauge("invented", 1))
                    .instances();
            if (i == 10) {
                dropped += push(client("ann", "a", 2), gauge("late", 1)).instances();
            }
        }

        assertThat(values()).hasSize(ROOM).contains("early 1.0", "late 1.0");
        assertThat(dropped).isEqualTo(22 - ROOM);
    }

    @Test
    void longLabelsCountTowardsTheBoundOfAnInstance() throws IOException {
        store = new TelemetryStore(InstanceMetrics.MAX_BYTES, () -> nowMs);
        Metric[] wide = IntStream.range(0, 900)
                .mapToObj(n -> gauge("wide", n, "text", "x".repeat(500) + n))
                .toArray(Metric[]::new);

        int omitted = push(client("ann", "a", 1), wide).series();

        assertThat(omitted).isPositive();
        assertThat(values()).hasSize(900 - omitted);
    }

    @Test
    void theTextOfAScrapeStaysWithinTheBudgetWhateverItsNamesGrowTo() throws IOException {
        store = new TelemetryStore(InstanceMetrics.MAX_BYTES, () -> nowMs);
        Metric[] escaped = IntStream.range(0, 900)
                .mapToObj(n -> gauge("A".repeat(190) + n, n))
                .toArray(Metric[]::new);

        push(client("ann", "a", 1), escaped);

        assertThat(Character.BYTES * TelemetryText.of(store.all()).length())
                .isBetween(InstanceMetrics.MAX_BYTES / 2, InstanceMetrics.MAX_BYTES);
    }

    @Test
    void namesStayDistinctAndLabelsStayText() throws IOException {
        push(
                new TelemetryClient(Uuid.ONE_UUID, "ann", "a\"} 1\n\\", "a", 1, "", "").asShown(),
                gauge("org.apache.kafka.a.b", 1, "user", "root", "__name__", "x\ny"),
                gauge("org.apache.kafka.a_b", 2),
                gauge("org.apache.kafka.aX5fb", 3),
                gauge("a.b", 4),
                sum("a.b.total", true, 5));

        String text = TelemetryText.of(store.all());
        assertThat(text.lines()).allMatch(VALID_LINE.asMatchPredicate());
        assertThat(text.lines().filter(line -> line.startsWith("# TYPE ")))
                .containsExactlyInAnyOrder(
                        "# TYPE klamm_telemetry_a_b gauge",
                        "# TYPE klamm_telemetry_aX5fb gauge",
                        "# TYPE klamm_telemetry_aX585fb gauge",
                        "# TYPE klamm_custom_telemetry_a_b gauge",
                        "# TYPE klamm_custom_telemetry_a_b_total counter");
        assertThat(text).contains("user=\"ann\",pushed___name__=\"x\uFFFDy\",pushed_user=\"root\"} 1.0");
    }

    private TelemetryStore.Losses push(TelemetryClient client, Metric... metrics) throws IOException {
        return store.put(client, matched, OtlpDecoder.decode(OtlpSamples.payload(metrics), matched::asksFor), 0);
    }

    private List<String> values() {
        return store.all().stream()
                .flatMap(instance -> instance.series().stream())
                .map(series -> series.name() + " " + series.value())
                .toList();
    }

    private static TelemetryClient client(String user, String host, int port) {
        return new TelemetryClient(Uuid.randomUuid(), user, "app", host, port, "", "");
    }
}
