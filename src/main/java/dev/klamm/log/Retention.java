package dev.klamm.log;

import dev.klamm.config.TopicConfig;
import java.util.List;

/** Decides which of a log's oldest segments may go. Only whole segments below the high watermark ever do. */
final class Retention {
    private Retention() {}

    /**
     * The offset below which everything may go. It is the base of a segment, or the end of the log.
     *
     * @param byPolicy whether time and size count, besides the start offset
     */
    static long keepFrom(LogFiles files, TopicConfig config, boolean byPolicy, long wallClockMs) {
        List<Segment> segments = files.segments();
        long sizeBytes = files.sizeBytes();
        long limitMs = config.tiered() ? config.localRetentionMs() : config.retentionMs();
        long limitBytes = config.tiered() ? config.localRetentionBytes() : config.retentionBytes();
        long keepFrom = segments.get(0).baseOffset();
        for (int i = 0; i < segments.size(); i++) {
            Segment segment = segments.get(i);
            long next = i + 1 < segments.size() ? segments.get(i + 1).baseOffset() : segment.endOffset();
            sizeBytes -= segment.sizeBytes();
            boolean tooOld = limitMs >= 0 && wallClockMs - segment.newestMs(wallClockMs) > limitMs;
            boolean surplus = limitBytes >= 0 && sizeBytes >= limitBytes;
            boolean awaitsUpload = config.tiered() && next > files.tieredOffset();
            boolean expired = byPolicy && config.deletes() && (tooOld || surplus) && !awaitsUpload;
            if (next > files.highWatermark() || !(expired || next <= files.startOffset())) {
                break;
            }
            keepFrom = next;
        }
        return keepFrom;
    }
}
