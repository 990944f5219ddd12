package dev.klamm.monitor;

import dev.klamm.ops.OffsetProblems;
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

    /**
     * Without members, a reset looks like the commit of a consumer that uses {@code assign()}. Only such a consumer goes
     * on advancing, so it counts as reading after this many advances, each within {@link #MAX_ADVANCE_GAP_MS}.
     */
    private static final int ADVANCES_OF_A_READER = 3;

    private static final long MAX_ADVANCE_GAP_MS = 5 * 60_000;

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
    record Point(long timeMs, long lag, long position, int partitions, boolean hasMembers, OffsetProblems problems) {
        boolean isCaughtUp() {
            return lag == 0 && problems.equals(OffsetProblems.NONE);
        }
    }

    /** A ring buffer, indexed by the step's number modulo its size. */
    private final long[] lags = new long[POINTS];

    private final Deque<Point> recent = new ArrayDeque<>();
    private long firstStep = -1;
    private long lastStep = -1;
    private int advancesWithoutMembers;
    private long lastAdvanceMs;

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
        Point last = recent.peekLast();
        if (last != null && !continues(last, point)) {
            recent.clear();
        }
        if (last == null || point.hasMembers() || !isComparable(last, point)) {
            advancesWithoutMembers = 0;
        } else if (point.position() > last.position()) {
            advancesWithoutMembers = readsWithoutMembers(point.timeMs(), 1) ? advancesWithoutMembers + 1 : 1;
            lastAdvanceMs = point.timeMs();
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
        Trend ifNoLag = now.isCaughtUp() ? Trend.CAUGHT_UP : Trend.UNKNOWN;
        if (then != null && !isRead(now, now.timeMs())) {
            return new Outlook(now.lag() == 0 ? ifNoLag : Trend.STOPPED, null, 0.0);
        }
        if (then == null || !continues(recent.getLast(), now) || now.timeMs() - then.timeMs() < STEP_MS) {
            return new Outlook(ifNoLag, null, null);
        }
        double seconds = (double) (now.timeMs() - then.timeMs()) / 1000;
        long consumed = now.position() - then.position();
        long lagDecrease = then.lag() - now.lag();
        Trend trend;
        if (now.lag() == 0) {
            trend = ifNoLag;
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

    /** Whether the offsets moved between the points by reading alone. */
    private boolean continues(Point earlier, Point later) {
        return isComparable(earlier, later)
                && (later.position() == earlier.position() || isRead(earlier, later.timeMs()));
    }

    private boolean isRead(Point point, long timeMs) {
        return point.hasMembers() || readsWithoutMembers(timeMs, ADVANCES_OF_A_READER);
    }

    private boolean readsWithoutMembers(long timeMs, int advances) {
        return advancesWithoutMembers >= advances && timeMs - lastAdvanceMs <= MAX_ADVANCE_GAP_MS;
    }

    /** A rewind, a change of partitions or a jump over deleted records says nothing of the rate. */
    private static boolean isComparable(Point earlier, Point later) {
        return earlier.partitions() == later.partitions()
                && later.position() >= earlier.position()
                && later.problems().deletedUnread() >= earlier.problems().deletedUnread();
    }
}
