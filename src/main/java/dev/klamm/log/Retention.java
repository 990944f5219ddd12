package dev.klamm.log;

import dev.klamm.config.Settings;
import dev.klamm.config.TopicConfig;
import dev.klamm.log.files.LogFiles;
import dev.klamm.log.segment.Segment;
import dev.klamm.loop.Interval;
import java.util.List;

/**
 * Decides which of a log's oldest segments to delete: only whole segments below the high watermark. It runs on the
 * log's event loop, and touches no file.
 */
final class Retention {
    /** A log that was loaded from disk is checked this soon, or frequent restarts would postpone retention for ever. */
    private static final long FIRST_CHECK_MS = 30_000;

    private final LogFiles files;
    private final long checkEveryMs;
    private final Interval checks = new Interval();
    private final Interval rollChecks = new Interval();
    private long nextCheckDelayMs;

    Retention(LogFiles files) {
        this.files = files;
        this.checkEveryMs = files.directory().config().get(Settings.LOG_RETENTION_CHECK_INTERVAL_MS);
        this.nextCheckDelayMs = files.sizeBytes() > 0 ? Math.min(checkEveryMs, FIRST_CHECK_MS) : checkEveryMs;
    }

    /** Tiered storage uploads only closed segments, so an idle active one must be rolled, or it would never expire. */
    boolean rollForUploadIsDue(TopicConfig config, long wallClockMs) {
        Segment active = files.active();
        return rollChecks.elapsed(checkEveryMs, wallClockMs)
                && active.sizeBytes() > 0
                && config.localRetentionMs() >= 0
                && wallClockMs - active.newestMs(wallClockMs) > config.localRetentionMs();
    }

    /**
     * The offset below which everything is to be deleted now: the base of a segment, or the end of the log. The start
     * offset is applied at every call, and the time and size limits once in each check interval.
     */
    long keepFrom(TopicConfig config, long wallClockMs) {
        boolean checkIsDue = checks.elapsed(nextCheckDelayMs, wallClockMs);
        if (checkIsDue) {
            nextCheckDelayMs = checkEveryMs;
        }
        List<Segment> segments = files.segments();
        long sizeBytes = files.sizeBytes();
        long limitMs = config.tiered() ? config.localRetentionMs() : config.retentionMs();
        long limitBytes = config.tiered() ? config.localRetentionBytes() : config.retentionBytes();
        long keepFrom = segments.get(0).baseOffset();
        for (int i = 0; i < segments.size(); i++) {
            Segment segment = segments.get(i);
            long nextBaseOffset = i + 1 < segments.size() ? segments.get(i + 1).baseOffset() : segment.endOffset();
            sizeBytes -= segment.sizeBytes();
            boolean tooOld = limitMs >= 0 && wallClockMs - segment.newestMs(wallClockMs) > limitMs;
            boolean overSizeLimit = limitBytes >= 0 && sizeBytes >= limitBytes;
            boolean awaitsUpload = config.tiered() && nextBaseOffset > files.tieredOffset();
            boolean expired = checkIsDue && config.deletes() && (tooOld || overSizeLimit) && !awaitsUpload;
            boolean unwanted = expired || nextBaseOffset <= files.startOffset();
            if (!unwanted || nextBaseOffset > files.highWatermark()) {
                break;
            }
            keepFrom = nextBaseOffset;
        }
        return keepFrom;
    }
}
