package dev.klamm.monitor;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** One group's lag over the last hour, and its trend. */
public final class LagSeries {
    static final long STEP_MS = 10_000;
    private static final int POINTS = (int) (SampleHistory.SPAN_MS / STEP_MS);
    /** A trend looks back over a minute, which spans many commits. */
    private static final int RECENT_POINTS = 7;
    /** Lag jumps with each commit. A change below this fraction of the records consumed counts as noise. */
    private static final double STEADY_SHARE = 0.1;

    public enum Trend {
        CAUGHT_UP,
        CATCHING_UP,
        STEADY,
        FALLING_BEHIND,
        STOPPED,
        UNKNOWN
    }

    public record Outlook(
            Trend trend,
            @Nullable Double catchUpSeconds,
            @Nullable Double consumedPerSecond) {}

    /** Negative where the lag was not known. */
    public record Chart(long stepMs, long firstMs, List<Long> lag) {}

    /** {@code position} is the sum of the committed offsets, and {@code partitions} is how many were summed. */
    record Point(long timeMs, long lag, long position, int partitions) {}

    /** A ring buffer, indexed by the step's number modulo its size. */
    private final long[] lags = new long[POINTS];

    private final Deque<Point> recent = new ArrayDeque<>();
    private long firstStep = -1;
    private long lastStep = -1;

    void add(Point point) {
        long step = point.timeMs() / STEP_MS;
        if (firstStep < 0 || step < lastStep || step - lastStep >= POINTS) {
            firstStep = step;
            lastStep = step;
            recent.clear();
        }
        while (lastStep < step) {
            lags[(int) (++lastStep % POINTS)] = -1;
        }
        lags[(int) (step % POINTS)] = point.lag();
        if (!recent.isEmpty() && !isComparable(recent.getLast(), point)) {
            recent.clear();
        }
        recent.add(point);
        if (recent.size() > RECENT_POINTS) {
            recent.removeFirst();
        }
    }

    Chart chart() {
        long from = Math.max(firstStep, lastStep - POINTS + 1);
        List<Long> points = firstStep < 0
                ? List.of()
                : LongStream.rangeClosed(from, lastStep)
                        .mapToObj(step -> lags[(int) (step % POINTS)])
                        .toList();
        return new Chart(STEP_MS, Math.max(0, from) * STEP_MS, points);
    }

    Outlook outlook(Point now) {
        Point then = recent.peekFirst();
        if (then == null || !isComparable(recent.getLast(), now) || now.timeMs() - then.timeMs() < STEP_MS) {
            return new Outlook(now.lag() == 0 ? Trend.CAUGHT_UP : Trend.UNKNOWN, null, null);
        }
        double seconds = (double) (now.timeMs() - then.timeMs()) / 1000;
        long consumed = now.position() - then.position();
        long lagDecrease = then.lag() - now.lag();
        Trend trend;
        if (now.lag() == 0) {
            trend = Trend.CAUGHT_UP;
        } else if (consumed == 0) {
            trend = Trend.STOPPED;
        } else if ((double) Math.abs(lagDecrease) <= STEADY_SHARE * (double) consumed) {
            trend = Trend.STEADY;
        } else {
            trend = lagDecrease > 0 ? Trend.CATCHING_UP : Trend.FALLING_BEHIND;
        }
        Double catchUpSeconds = trend == Trend.CATCHING_UP ? (double) now.lag() * seconds / (double) lagDecrease : null;
        return new Outlook(trend, catchUpSeconds, (double) consumed / seconds);
    }

    /** After an offset rewind or a change of partitions, earlier points cannot be used to compute the rate. */
    private static boolean isComparable(Point earlier, Point later) {
        return earlier.partitions() == later.partitions() && later.position() >= earlier.position();
    }
}
