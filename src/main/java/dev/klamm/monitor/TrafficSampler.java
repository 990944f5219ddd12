package dev.klamm.monitor;

import dev.klamm.metrics.Histogram;
import dev.klamm.metrics.Metrics;
import dev.klamm.metrics.TopicTraffic;
import java.util.HashMap;
import java.util.Map;

/** Turns this broker's cumulative meters into rates and latencies since the last sample. */
final class TrafficSampler {
    private static final String DURATIONS = "klamm_request_duration_seconds";

    private record Totals(long recordsIn, long bytesIn, long bytesOut) {
        static final Totals ZERO = new Totals(0, 0, 0);
    }

    private final Metrics metrics;
    private final TopicTraffic traffic;
    private long lastNanos;
    private long lastRequests;
    private long[] lastProduceBuckets = new long[0];
    private long[] lastFetchBuckets = new long[0];
    private Map<TopicTraffic.Counts, Totals> lastTotals = Map.of();
    private Map<String, TrafficRates> topicRates = Map.of();

    TrafficSampler(Metrics metrics, TopicTraffic traffic, long nowNanos) {
        this.traffic = traffic;
        this.metrics = metrics;
        lastNanos = nowNanos - 1;
        sample(0, nowNanos);
        topicRates = Map.of();
    }

    /** The topics that had traffic in the last step. */
    Map<String, TrafficRates> topicRates() {
        return topicRates;
    }

    TrafficSample sample(long timeMs, long nowNanos) {
        double seconds = (double) (nowNanos - lastNanos) / 1e9;
        long requests = metrics.total("klamm_requests_total");
        long[] produceBuckets = metrics.bucketCounts(DURATIONS, "api", "Produce");
        long[] fetchBuckets = metrics.bucketCounts(DURATIONS, "api", "Fetch");
        sampleTopics(seconds);
        var sample = new TrafficSample(
                timeMs,
                topicRates.values().stream().reduce(TrafficRates.ZERO, TrafficRates::plus),
                (double) (requests - lastRequests) / seconds,
                Histogram.quantileMs(0.5, lastProduceBuckets, produceBuckets),
                Histogram.quantileMs(0.99, lastProduceBuckets, produceBuckets),
                Histogram.quantileMs(0.5, lastFetchBuckets, fetchBuckets),
                Histogram.quantileMs(0.99, lastFetchBuckets, fetchBuckets));
        lastNanos = nowNanos;
        lastRequests = requests;
        lastProduceBuckets = produceBuckets;
        lastFetchBuckets = fetchBuckets;
        return sample;
    }

    private void sampleTopics(double seconds) {
        Map<TopicTraffic.Counts, Totals> totals = new HashMap<>();
        Map<String, TrafficRates> rates = new HashMap<>();
        traffic.forEach((topic, counts) -> {
            var now = new Totals(
                    counts.recordsIn().value(),
                    counts.bytesIn().value(),
                    counts.bytesOut().value());
            Totals before = lastTotals.getOrDefault(counts, Totals.ZERO);
            totals.put(counts, now);
            if (!now.equals(before)) {
                rates.put(
                        topic,
                        new TrafficRates(
                                (double) (now.recordsIn() - before.recordsIn()) / seconds,
                                (double) (now.bytesIn() - before.bytesIn()) / seconds,
                                (double) (now.bytesOut() - before.bytesOut()) / seconds));
            }
        });
        lastTotals = totals;
        topicRates = rates;
    }
}
