package dev.klamm.telemetry;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The latest values of one client instance.
 *
 * @param group the consumer's group, or empty
 * @param series in {@link PushedSeries#ORDER}. A delta has become the sum of all that this broker received.
 * @param omitted the series of its last push that exceeded a bound
 * @param sizeBytes what it counts for in the {@link TelemetryStore}
 * @param pushedMs the time of day of its last push
 */
public record InstanceMetrics(
        TelemetryClient client, String group, List<PushedSeries> series, int omitted, int sizeBytes, long pushedMs) {
    static final int MAX_BYTES = 512 << 10;
    /** Each counts for at least this, which bounds their number. */
    static final int MIN_BYTES = 16 << 10;

    /** A gauge that the push lacks is gone. A sum of deltas stays, since a client may leave out a delta of zero. */
    static InstanceMetrics of(TelemetryClient client, DecodedPush push, List<PushedSeries> sums, long pushedMs) {
        Map<PushedSeries, PushedSeries> unchanged = new TreeMap<>(PushedSeries.ORDER);
        sums.forEach(sum -> unchanged.put(sum, sum));
        List<PushedSeries> candidates = new ArrayList<>();
        for (PushedSeries pushed : push.series()) {
            PushedSeries earlier = unchanged.remove(pushed);
            candidates.add(earlier != null && pushed.isDelta() ? pushed.plus(earlier) : pushed);
        }
        candidates.addAll(unchanged.values());

        String labels = TelemetryText.labelsOf(client, push.group());
        List<PushedSeries> kept = new ArrayList<>();
        int sizeBytes = 0;
        for (PushedSeries candidate : candidates) {
            // Its text can be several times its size here, and each scrape holds all the text at once.
            int withIt = sizeBytes + Math.max(candidate.sizeBytes(), TelemetryText.sizeBytes(labels, candidate));
            if (withIt > MAX_BYTES || kept.size() == OtlpDecoder.MAX_SERIES) {
                break;
            }
            sizeBytes = withIt;
            kept.add(candidate);
        }
        kept.sort(PushedSeries.ORDER);
        int omitted = push.omitted() + Math.max(0, push.series().size() - kept.size());
        return new InstanceMetrics(
                client, push.group(), List.copyOf(kept), omitted, Math.max(MIN_BYTES, sizeBytes), pushedMs);
    }
}
