package dev.klamm.monitor;

import dev.klamm.config.TopicConfig;
import dev.klamm.monitor.DiskOutlook.Forecast;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Predicts when one log directory will be full, from samples at even steps. It touches no clock or file.
 *
 * <p>Retention frees space in bursts, so a disk in a steady state loses space most of the time. The forecast therefore
 * counts each log's growth only up to the size at which its retention holds it. A replica that is catching up grows
 * only to its leader's size, so while such copies take most of what is written, the forecast starts again.
 */
final class DiskForecast {
    /** 20 seconds, which show a runaway producer, and 30 minutes, which show a slow one. */
    private static final int SHORT_STEPS = 4;

    private static final int LONG_STEPS = 360;

    /** A trend is projected this many times as far as it has been seen, so a burst of writes predicts little. */
    private static final int HORIZON_FACTOR = 30;

    /** The weight of the latest step in a log's rate. */
    private static final double SMOOTHING = 0.25;

    /** {@code config} is null for a log that no replica uses. One that is {@code catchingUp} is not in sync. */
    record LogSize(
            TopicPartition partition,
            long sizeBytes,
            @Nullable TopicConfig config,
            boolean catchingUp) {}

    private record Sample(long timeMs, long roomBytes) {}

    private record Trend(double bytesPerMs, long horizonMs) {}

    /** The rate is null after a log's first sample. It is {@code ofCopy} if the log was catching up in that step. */
    private record Growth(LogSize log, @Nullable Double bytesPerMs, boolean ofCopy) {
        double rate() {
            return bytesPerMs == null ? 0 : bytesPerMs;
        }
    }

    private final long retentionCheckMs;
    private final List<Sample> samples = new ArrayList<>();
    private Map<TopicPartition, Growth> growth = Map.of();
    private @Nullable Forecast forecast;

    DiskForecast(long retentionCheckMs) {
        this.retentionCheckMs = retentionCheckMs;
    }

    /**
     * The logs are asked for only while the free space alone suggests a forecast.
     *
     * @param roomBytes what may still be written before writes are refused
     */
    void add(long nowMs, long roomBytes, Supplier<List<LogSize>> logs) {
        long stepMs =
                samples.isEmpty() ? 0 : nowMs - samples.get(samples.size() - 1).timeMs();
        samples.add(new Sample(nowMs, roomBytes));
        if (samples.size() > LONG_STEPS + 1) {
            samples.remove(0);
        }
        List<Trend> trends = Stream.of(SHORT_STEPS, samples.size() - 1)
                .filter(steps -> steps >= SHORT_STEPS && steps < samples.size())
                .map(this::trendOver)
                .filter(trend ->
                        trend.bytesPerMs() > 0 && trend.bytesPerMs() * (double) trend.horizonMs() > (double) roomBytes)
                .toList();
        boolean ratesKnown = !growth.isEmpty();
        growth = trends.isEmpty() ? Map.of() : measure(logs.get(), stepMs);
        if (growth.values().stream()
                        .mapToDouble(each -> each.ofCopy() ? each.rate() : -each.rate())
                        .sum()
                > 0) {
            restart();
            return;
        }
        forecast = ratesKnown || growth.isEmpty()
                ? trends.stream()
                        .flatMap(trend -> Stream.ofNullable(project(trend, Math.max(0, roomBytes))))
                        .findFirst()
                        .orElse(null)
                : null;
    }

    /** Forgets the space that was lost so far, since that loss will not go on. */
    void restart() {
        samples.clear();
        growth = Map.of();
        forecast = null;
    }

    @Nullable
    Forecast forecast() {
        return forecast;
    }

    /** Zero unless there is, or may soon be, a forecast. */
    long bytesPerSecondOf(TopicPartition partition) {
        Growth known = growth.get(partition);
        return known == null ? 0 : Math.round(1000 * known.rate());
    }

    /** The slower half counts, so that one large file or one burst makes no trend. */
    private Trend trendOver(int steps) {
        int last = samples.size() - 1;
        Sample first = samples.get(last - steps);
        Sample middle = samples.get(last - steps / 2);
        Sample latest = samples.get(last);
        return new Trend(
                Math.min(lossPerMs(first, middle), lossPerMs(middle, latest)),
                HORIZON_FACTOR * (latest.timeMs() - first.timeMs()));
    }

    private static double lossPerMs(Sample from, Sample to) {
        return (double) (from.roomBytes() - to.roomBytes()) / (double) Math.max(1, to.timeMs() - from.timeMs());
    }

    private Map<TopicPartition, Growth> measure(List<LogSize> logs, long stepMs) {
        Map<TopicPartition, Growth> measured = new HashMap<>();
        for (LogSize log : logs) {
            Growth before = growth.get(log.partition());
            Double rate = before == null ? null : before.bytesPerMs();
            // A step in which segments were deleted says nothing of what was written.
            if (before != null && log.sizeBytes() >= before.log().sizeBytes()) {
                double latest = (double) (log.sizeBytes() - before.log().sizeBytes()) / (double) Math.max(1, stepMs);
                rate = rate == null ? latest : rate + SMOOTHING * (latest - rate);
            }
            measured.put(
                    log.partition(),
                    new Growth(
                            log,
                            rate,
                            log.catchingUp() || (before != null && before.log().catchingUp())));
        }
        return measured;
    }

    /** Null if the room lasts beyond the trend's horizon, or if the writes that took it have ended. */
    private @Nullable Forecast project(Trend trend, long roomBytes) {
        long bytesPerSecond = Math.round(1000 * trend.bytesPerMs());
        List<Growth> growing =
                growth.values().stream().filter(each -> each.rate() > 0).toList();
        if (growing.stream().mapToDouble(Growth::rate).sum() < trend.bytesPerMs() / 2) {
            boolean goesOn = trendOver(SHORT_STEPS).bytesPerMs() >= trend.bytesPerMs() / 2;
            return goesOn
                    ? new Forecast((long) ((double) roomBytes / trend.bytesPerMs()), bytesPerSecond, false)
                    : null;
        }
        if (grownAfter(growing, trend.horizonMs()) < (double) roomBytes) {
            return null;
        }
        long tooSoonMs = 0;
        long fullInMs = trend.horizonMs();
        while (fullInMs - tooSoonMs > 1000) {
            long middleMs = (tooSoonMs + fullInMs) / 2;
            if (grownAfter(growing, middleMs) < (double) roomBytes) {
                tooSoonMs = middleMs;
            } else {
                fullInMs = middleMs;
            }
        }
        // Several brokers or programs may share the disk, and then it fills sooner than its logs alone explain.
        double share = Math.min(1, growing.stream().mapToDouble(Growth::rate).sum() / trend.bytesPerMs());
        return new Forecast((long) (share * (double) fullInMs), bytesPerSecond, true);
    }

    private double grownAfter(List<Growth> growing, long ms) {
        return growing.stream()
                .mapToDouble(each -> Math.min(each.rate() * (double) ms, headroomOf(each)))
                .sum();
    }

    /** How much more a log can take before its retention holds it. Retention deletes whole segments, now and then. */
    private double headroomOf(Growth growing) {
        TopicConfig config = growing.log().config();
        if (config == null || !config.deletes()) {
            return Double.POSITIVE_INFINITY;
        }
        long bytes = config.tiered() ? config.localRetentionBytes() : config.retentionBytes();
        long ms = config.tiered() ? config.localRetentionMs() : config.retentionMs();
        double kept = Math.min(
                bytes < 0 ? Double.POSITIVE_INFINITY : (double) bytes,
                ms < 0 ? Double.POSITIVE_INFINITY : growing.rate() * (double) ms);
        double segment = Math.min(config.segmentBytes(), growing.rate() * (double) config.segmentMs());
        double awaitingDeletion = growing.rate() * (double) (retentionCheckMs + config.fileDeleteDelayMs());
        return Math.max(
                0, kept + segment + awaitingDeletion - (double) growing.log().sizeBytes());
    }
}
