package dev.klamm.log;

import dev.klamm.config.BrokerConfig;
import dev.klamm.config.Settings;
import dev.klamm.config.TopicConfig;

/** Knows which of a log's recurring chores are due. It is used on the owner's thread, and touches no file. */
final class Chores {
    /** A file that goes unused for one whole such period is closed. */
    private static final long IDLE_MS = 30_000;
    /** A log that was found on disk is checked this soon, or frequent restarts would put retention off for ever. */
    private static final long FIRST_RETENTION_CHECK_MS = 30_000;

    private final LogFiles files;
    private final long retentionCheckMs;
    private final long producerCheckMs;
    private final Interval flushes = new Interval();
    private final Interval retentionChecks = new Interval();
    private final Interval producerChecks = new Interval();
    private final Interval rollChecks = new Interval();
    private final Interval idleChecks = new Interval();
    private long retentionWaitMs;

    Chores(LogFiles files) {
        BrokerConfig broker = files.directory().config();
        this.files = files;
        this.retentionCheckMs = broker.get(Settings.LOG_RETENTION_CHECK_INTERVAL_MS);
        this.producerCheckMs = broker.get(Settings.PRODUCER_ID_EXPIRATION_CHECK_INTERVAL_MS);
        this.retentionWaitMs =
                files.sizeBytes() > 0 ? Math.min(retentionCheckMs, FIRST_RETENTION_CHECK_MS) : retentionCheckMs;
    }

    boolean flushIsDue(TopicConfig config, long wallClockMs) {
        return flushes.elapsed(config.flushMs(), wallClockMs) || files.hasUnstoredSnapshots();
    }

    /** A producer that has not written since this time has expired. */
    long producersExpiredMs(long wallClockMs) {
        return wallClockMs - files.directory().config().get(Settings.PRODUCER_ID_EXPIRATION_MS);
    }

    boolean producerCheckIsDue(long wallClockMs) {
        return producerChecks.elapsed(producerCheckMs, wallClockMs);
    }

    /** Returns whether the active segment was found idle. */
    boolean closeIdleFiles(long wallClockMs) {
        boolean lastWasIdle = false;
        if (idleChecks.elapsed(IDLE_MS, wallClockMs)) {
            for (Segment segment : files.segments()) {
                lastWasIdle = segment.closeIfIdle();
            }
        }
        return lastWasIdle;
    }

    /** Only closed segments are uploaded, so an active one could outstay a tiered topic's retention for ever. */
    boolean rollForUploadIsDue(TopicConfig config, long wallClockMs) {
        Segment active = files.active();
        return rollChecks.elapsed(retentionCheckMs, wallClockMs)
                && active.sizeBytes() > 0
                && config.localRetentionMs() >= 0
                && wallClockMs - active.newestMs(wallClockMs) > config.localRetentionMs();
    }

    /** The offset below which segments are to go now. */
    long keepFrom(TopicConfig config, long wallClockMs) {
        boolean byPolicy = retentionChecks.elapsed(retentionWaitMs, wallClockMs);
        if (byPolicy) {
            retentionWaitMs = retentionCheckMs;
        }
        return Retention.keepFrom(files, config, byPolicy, wallClockMs);
    }
}
