package dev.klamm.monitor;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Every broker's samples of the last hour. */
public final class SampleHistory {
    public static final long SPAN_MS = 3_600_000;

    /** Columns of equal length, the oldest first. Null is a gap. */
    public record Chart(
            long stepMs,
            List<Long> timeMs,
            List<@Nullable Double> recordsInPerSecond,
            List<@Nullable Double> bytesInPerSecond,
            List<@Nullable Double> bytesOutPerSecond,
            List<@Nullable Double> requestsPerSecond,
            List<@Nullable Double> produceP50Ms,
            List<@Nullable Double> produceP99Ms,
            List<@Nullable Double> fetchP50Ms,
            List<@Nullable Double> fetchP99Ms,
            List<Integer> reporting) {}

    private final NavigableMap<Long, Map<Integer, TrafficSample>> steps = new TreeMap<>();

    /** A sample from a broker whose clock is far off is dropped, which also bounds the history. */
    void add(int brokerId, TrafficSample sample, long nowMs) {
        if (sample.timeMs() % TrafficSample.STEP_MS == 0 && Math.abs(sample.timeMs() - nowMs) <= SPAN_MS) {
            steps.computeIfAbsent(sample.timeMs(), time -> new TreeMap<>()).put(brokerId, sample);
        }
        steps.headMap(nowMs - SPAN_MS).clear();
    }

    List<TrafficSample> of(int brokerId) {
        return steps.values().stream()
                .map(step -> step.get(brokerId))
                .filter(Objects::nonNull)
                .toList();
    }

    /**
     * The chart of one broker, or of the whole cluster if {@code brokerId} is null. The newest step is left out for its
     * first second, or the sum would dip while its samples are still arriving.
     */
    public Chart chart(@Nullable Integer brokerId, long sinceMs, long nowMs) {
        List<Long> times = new ArrayList<>();
        List<Collection<TrafficSample>> points = new ArrayList<>();
        long firstMs = steps.isEmpty() ? nowMs : steps.firstKey();
        for (long timeMs = firstMs; timeMs <= nowMs - TrafficSample.STEP_MS / 5; timeMs += TrafficSample.STEP_MS) {
            if (timeMs > sinceMs) {
                Map<Integer, TrafficSample> step = steps.getOrDefault(timeMs, Map.of());
                times.add(timeMs);
                points.add(
                        brokerId == null
                                ? step.values()
                                : Stream.ofNullable(step.get(brokerId)).toList());
            }
        }
        return new Chart(
                TrafficSample.STEP_MS,
                times,
                column(points, sample -> sample.rates().recordsIn(), Double::sum),
                column(points, sample -> sample.rates().bytesIn(), Double::sum),
                column(points, sample -> sample.rates().bytesOut(), Double::sum),
                column(points, TrafficSample::requestsPerSecond, Double::sum),
                column(points, TrafficSample::produceP50Ms, Math::max),
                column(points, TrafficSample::produceP99Ms, Math::max),
                column(points, TrafficSample::fetchP50Ms, Math::max),
                column(points, TrafficSample::fetchP99Ms, Math::max),
                points.stream().map(Collection::size).toList());
    }

    private static List<@Nullable Double> column(
            List<Collection<TrafficSample>> points,
            Function<TrafficSample, @Nullable Double> figure,
            BinaryOperator<Double> combine) {
        List<@Nullable Double> column = new ArrayList<>();
        for (Collection<TrafficSample> samples : points) {
            Optional<Double> value =
                    samples.stream().map(figure).filter(Objects::nonNull).reduce(combine);
            column.add(value.map(exact -> Math.rint(exact * 1000) / 1000).orElse(null));
        }
        return column;
    }
}
