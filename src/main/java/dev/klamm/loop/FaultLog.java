package dev.klamm.loop;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.event.Level;
import org.slf4j.helpers.FormattingTuple;
import org.slf4j.helpers.MessageFormatter;

/**
 * Logs a failure that recurs with each retry: when it begins, again every minute with a count, and when it ends.
 *
 * <p>A fault has a subject, such as a partition or a broker, which is compared with {@code equals}. However many
 * subjects fail, they share {@value #LINES_PER_INTERVAL} lines a minute, and the next line counts those left out.
 * Formats and arguments are SLF4J's, so a last argument that is a {@link Throwable} gives a stack trace. Thread-safe.
 */
public final class FaultLog {
    /** A grace period long enough for the errors of an ordinary leader or controller failover to pass. */
    public static final long FAILOVER_MS = 10_000;

    public static final long INTERVAL_MS = 60_000;
    public static final int LINES_PER_INTERVAL = 10;
    static final int MAX_SUBJECTS = 1_000;

    private final Logger log;
    private final LongSupplier nowMs;
    private final long graceMs;
    private final Map<Object, Fault> faults = new HashMap<>();
    private final LineQuota failureLines = new LineQuota();
    private final LineQuota endLines = new LineQuota();
    private long lastEvictionMs;
    private long suppressedLines;

    /** Lets a hot path call {@link #ended} after each success without taking the lock. */
    private volatile boolean anyFault;

    /** Logs at the first failure, and reads the system's monotonic clock. */
    public FaultLog(Logger log) {
        this(log, 0);
    }

    /** Logs a fault only once it has lasted {@code graceMs} by the system's monotonic clock. */
    public FaultLog(Logger log, long graceMs) {
        this(log, () -> TimeUnit.NANOSECONDS.toMillis(System.nanoTime()), graceMs);
    }

    /** Logs a fault only once it has lasted {@code graceMs}. A minute without a failure restarts that period. */
    public FaultLog(Logger log, LongSupplier nowMs, long graceMs) {
        this.log = log;
        this.nowMs = nowMs;
        this.graceMs = graceMs;
    }

    public void warn(Object subject, String format, @Nullable Object... arguments) {
        failed(Level.WARN, subject, format, arguments);
    }

    public void error(Object subject, String format, @Nullable Object... arguments) {
        failed(Level.ERROR, subject, format, arguments);
    }

    /** Reports a success for the subject. It is logged only if a failure of that subject was. */
    public void ended(Object subject, String format, @Nullable Object... arguments) {
        Fault fault = anyFault ? remove(subject) : null;
        if (fault != null && fault.logged && mayLogEnd()) {
            log.info("{}{}", MessageFormatter.basicArrayFormat(format, arguments), fault.summary(nowMs.getAsLong()));
        }
    }

    /** Drops the subject's fault without logging, for a subject that is no longer retried. */
    public void forget(Object subject) {
        if (anyFault) {
            remove(subject);
        }
    }

    public void failed(Level level, Object subject, String format, @Nullable Object... arguments) {
        String counts = countFailure(subject, nowMs.getAsLong());
        if (counts != null) {
            FormattingTuple line = MessageFormatter.arrayFormat(format, arguments);
            log.atLevel(level).setCause(line.getThrowable()).log("{}{}", line.getMessage(), counts);
        }
    }

    /** Counts a failure. Returns the counts to append to the log line, or null if no line is due. */
    private synchronized @Nullable String countFailure(Object subject, long now) {
        Fault fault = faultOf(subject, now);
        fault.failures++;
        fault.lastMs = now;
        if (fault.logged ? now - fault.loggedMs < INTERVAL_MS : now - fault.firstMs < graceMs) {
            return null;
        }
        if (!failureLines.take(now)) {
            suppressedLines++;
            return null;
        }
        fault.logged = true;
        fault.loggedMs = now;
        String counts = (fault.failures == 1 ? "" : fault.summary(now))
                + (suppressedLines == 0 ? "" : " (" + suppressedLines + " similar failures were not logged)");
        suppressedLines = 0;
        return counts;
    }

    private Fault faultOf(Object subject, long now) {
        Fault known = faults.get(subject);
        if (known != null && (known.logged || now - known.lastMs <= INTERVAL_MS)) {
            return known;
        }
        if (faults.size() >= MAX_SUBJECTS && Math.abs(now - lastEvictionMs) >= INTERVAL_MS) {
            lastEvictionMs = now;
            faults.values().removeIf(fault -> now - fault.lastMs > INTERVAL_MS);
        }
        // A subject that still fails is never evicted, or many failing in turn would never outlast the grace period.
        var fault = new Fault(now);
        if (known != null || faults.size() < MAX_SUBJECTS) {
            faults.put(subject, fault);
            anyFault = true;
        }
        return fault;
    }

    private synchronized @Nullable Fault remove(Object subject) {
        Fault fault = faults.remove(subject);
        anyFault = !faults.isEmpty();
        return fault;
    }

    private synchronized boolean mayLogEnd() {
        return endLines.take(nowMs.getAsLong());
    }

    private static final class Fault {
        final long firstMs;
        long lastMs;
        long failures;
        boolean logged;
        long loggedMs;

        Fault(long firstMs) {
            this.firstMs = firstMs;
        }

        String summary(long now) {
            return " (" + failures + (failures == 1 ? " failure in " : " failures in ") + (now - firstMs) / 1000
                    + " s)";
        }
    }

    private static final class LineQuota {
        private long sinceMs;
        private int lines;

        boolean take(long now) {
            if (lines == 0 || now - sinceMs >= INTERVAL_MS) {
                sinceMs = now;
                lines = 0;
            }
            if (lines == LINES_PER_INTERVAL) {
                return false;
            }
            lines++;
            return true;
        }
    }
}
