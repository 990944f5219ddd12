package dev.klamm.telemetry;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;

/**
 * One value that a client pushed.
 *
 * @param name as the client gave it
 * @param labels names and values in turn, sorted by name, and valid for Prometheus
 * @param isDelta whether the client pushes what was added since its last push
 */
public record PushedSeries(String name, List<String> labels, double value, boolean isDelta) {
    /** Ignores the value. Series about the whole client come first, so those of single partitions are cut first. */
    static final Comparator<PushedSeries> ORDER = Comparator.<PushedSeries>comparingInt(series -> series.labels.size())
            .thenComparing(PushedSeries::name)
            .thenComparing(series -> series.labels.toArray(String[]::new), Arrays::compare);

    private static final int OBJECT_BYTES = 48;

    /** An estimate of its memory. */
    int sizeBytes() {
        return 2 * OBJECT_BYTES
                + sizeOf(name)
                + labels.stream().mapToInt(PushedSeries::sizeOf).sum();
    }

    PushedSeries plus(PushedSeries earlier) {
        double sum = value + earlier.value;
        return Double.isFinite(sum) ? new PushedSeries(name, labels, sum, isDelta) : this;
    }

    private static int sizeOf(String text) {
        return OBJECT_BYTES + Character.BYTES * text.length();
    }
}
