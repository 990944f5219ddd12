package dev.klamm.metrics;

import java.util.Arrays;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** Counts durations in fixed buckets, from a tenth of a millisecond to half a minute. */
public final class Histogram implements Meter {
    private static final long[] BOUNDS_MICROS = {
        100, 250, 500, 1_000, 2_500, 5_000, 10_000, 25_000, 50_000, 100_000, 250_000, 1_000_000, 5_000_000, 30_000_000
    };

    private final LongAdder[] buckets = new LongAdder[BOUNDS_MICROS.length + 1];
    private final LongAdder sumMicros = new LongAdder();

    public Histogram() {
        for (int i = 0; i < buckets.length; i++) {
            buckets[i] = new LongAdder();
        }
    }

    public void recordNanos(long nanos) {
        long micros = Math.max(0, nanos / 1_000);
        int bucket = 0;
        while (bucket < BOUNDS_MICROS.length && micros > BOUNDS_MICROS[bucket]) {
            bucket++;
        }
        buckets[bucket].increment();
        sumMicros.add(micros);
    }

    /**
     * Estimates a quantile of the durations recorded between two readings of the buckets, taking those of one bucket to
     * be evenly spread. Null if there were none. The earlier reading may be empty.
     */
    public static @Nullable Double quantileMs(double quantile, long[] before, long[] after) {
        var counts = new long[after.length];
        Arrays.setAll(counts, i -> after[i] - (i < before.length ? before[i] : 0));
        double rank = quantile * (double) Arrays.stream(counts).sum();
        for (int i = 0; i < counts.length; i++) {
            if (counts[i] > 0 && rank <= (double) counts[i]) {
                double low = i == 0 ? 0 : (double) BOUNDS_MICROS[i - 1];
                double high = (double) BOUNDS_MICROS[Math.min(i, BOUNDS_MICROS.length - 1)];
                return (low + (high - low) * rank / (double) counts[i]) / 1000;
            }
            rank -= (double) counts[i];
        }
        return null;
    }

    static double[] upperBoundsSeconds() {
        var bounds = new double[BOUNDS_MICROS.length + 1];
        Arrays.setAll(bounds, i -> i < BOUNDS_MICROS.length ? BOUNDS_MICROS[i] / 1e6 : Double.POSITIVE_INFINITY);
        return bounds;
    }

    /** For each bucket alone, not cumulative. */
    long[] counts() {
        return Arrays.stream(buckets).mapToLong(LongAdder::sum).toArray();
    }

    double sumSeconds() {
        return (double) sumMicros.sum() / 1e6;
    }
}
