package dev.klamm.telemetry;

import static dev.klamm.telemetry.OtlpSamples.gauge;
import static dev.klamm.telemetry.OtlpSamples.payload;
import static dev.klamm.telemetry.OtlpSamples.sum;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import dev.klamm.record.Codecs;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.record.internal.CompressionType;
import org.apache.kafka.shaded.io.opentelemetry.proto.metrics.v1.Histogram;
import org.apache.kafka.shaded.io.opentelemetry.proto.metrics.v1.Metric;
import org.junit.jupiter.api.Test;

class OtlpDecoderTest {
    private static final byte[] SAMPLE = payload(
            gauge("a.lag", 2.5, "topic", "orders", "node.id", "1", "empty", ""),
            sum("a.sent.total", true, 7),
            sum("a.all.total", false, 9),
            gauge("a.unmeasured", Double.NaN),
            gauge("b.unwanted", 1));

    @Test
    void gaugesAndSumsThatWereAskedForAreRead() throws IOException {
        DecodedPush push = OtlpDecoder.decode(SAMPLE, name -> name.startsWith("a."));

        assertThat(push.series())
                .containsExactly(
                        new PushedSeries("a.all.total", List.of(), 9, false),
                        new PushedSeries("a.sent.total", List.of(), 7, true),
                        new PushedSeries("a.lag", List.of("node_id", "1", "topic", "orders"), 2.5, false));
        assertThat(push.omitted()).isZero();
    }

    @Test
    void whatCannotBeKeptIsCounted() throws IOException {
        DecodedPush push = decode(payload(
                gauge("n".repeat(OtlpDecoder.MAX_NAME_CHARS), 1),
                gauge("labelled", 1, labels(OtlpDecoder.MAX_LABELS)),
                gauge("labelled", 2, labels(OtlpDecoder.MAX_LABELS)),
                gauge("labelled", 1, labels(OtlpDecoder.MAX_LABELS + 1)),
                gauge("n".repeat(OtlpDecoder.MAX_NAME_CHARS + 1), 1),
                gauge("two\nlines", 1),
                gauge("alike", 1, "a.b", "1", "a_b", "2"),
                gauge("long", 1, "k".repeat(OtlpDecoder.MAX_LABEL_NAME_CHARS + 1), "1"),
                Metric.newBuilder()
                        .setName("spread")
                        .setHistogram(Histogram.getDefaultInstance())
                        .build()));

        assertThat(push.series()).map(PushedSeries::value).containsExactly(1.0, 1.0);
        assertThat(push.omitted()).isEqualTo(7);
    }

    @Test
    void ofTooManySeriesThoseAboutTheWholeClientAreKept() throws IOException {
        DecodedPush push = decode(payload(Stream.concat(
                        IntStream.range(0, OtlpDecoder.MAX_SERIES).mapToObj(n -> gauge("lag", n, "partition", "" + n)),
                        Stream.of(gauge("poll", 1)))
                .toArray(Metric[]::new)));

        assertThat(push.series())
                .hasSize(OtlpDecoder.MAX_SERIES)
                .map(PushedSeries::name)
                .startsWith("poll");
        assertThat(push.omitted()).isOne();
    }

    @Test
    void nestedGroupsAreRefused() {
        byte[] groups = new byte[100_000];
        Arrays.fill(groups, (byte) 0x1b);

        assertThatIOException().isThrownBy(() -> decode(groups));
    }

    @Test
    void damagedPushesAreRefusedOrGiveAValidScrape() {
        long seed = Long.getLong("klamm.fuzz.seed", 714);
        var random = new Random(seed);
        var accepted = new int[CompressionType.values().length];
        for (CompressionType codec : CompressionType.values()) {
            byte[] whole = OtlpSamples.compress(codec, SAMPLE);
            for (int round = 0; round < (codec == CompressionType.NONE ? 5000 : 200); round++) {
                byte[] damaged =
                        Arrays.copyOf(whole, random.nextInt(8) == 0 ? 1 + random.nextInt(whole.length) : whole.length);
                for (int changes = random.nextInt(4); changes > 0; changes--) {
                    damaged[random.nextInt(damaged.length)] = (byte) random.nextInt();
                }
                Optional<String> scrape = scrapeOf(codec, damaged);
                assertThat(scrape.stream().flatMap(String::lines))
                        .as("seed %d, %s, round %d", seed, codec, round)
                        .allMatch(TelemetryStoreTest.VALID_LINE.asMatchPredicate());
                accepted[codec.id] += scrape.isPresent() ? 1 : 0;
            }
        }

        assertThat(accepted).doesNotContain(0);
        assertThat(accepted[CompressionType.NONE.id]).isLessThan(4000);
    }

    private static Optional<String> scrapeOf(CompressionType codec, byte[] pushed) {
        try {
            byte[] bytes = Codecs.decompressAll(codec.id, ByteBuffer.wrap(pushed), 1 << 16);
            if (bytes == null) {
                return Optional.empty();
            }
            var client = new TelemetryClient(Uuid.ONE_UUID, "user", "id", "127.0.0.1", 1, "", "");
            return Optional.of(TelemetryText.of(List.of(InstanceMetrics.of(client, decode(bytes), List.of(), 0))));
        } catch (IOException refused) {
            return Optional.empty();
        }
    }

    private static String[] labels(int count) {
        return IntStream.range(0, 2 * count).mapToObj(n -> "k" + n).toArray(String[]::new);
    }

    private static DecodedPush decode(byte[] bytes) throws IOException {
        return OtlpDecoder.decode(bytes, name -> true);
    }
}
