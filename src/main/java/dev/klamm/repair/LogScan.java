package dev.klamm.repair;

import dev.klamm.log.files.LogFiles;
import dev.klamm.log.repair.SegmentChecker;
import dev.klamm.log.repair.SegmentFindings;
import dev.klamm.log.segment.Segment;
import java.io.IOException;
import java.util.function.IntConsumer;

/** Checks one log's segments in order, and marks those that need a repair. It blocks. */
final class LogScan {
    /** Even an empty segment costs a few reads of the disk. */
    private static final int MIN_SEGMENT_BYTES = 16 * 1024;

    /** Is called after each segment. */
    interface Listener {
        void onChecked(Segment segment, boolean needsRepair) throws IOException;
    }

    private LogScan() {}

    /** About as many bytes as a scan gives to its throttle. */
    static long costOf(LogFiles files) {
        return files.segments().stream()
                .mapToLong(segment -> Math.max(MIN_SEGMENT_BYTES, segment.sizeBytes()))
                .sum();
    }

    /** Segments that appear meanwhile have just been written, and are left out. */
    static void run(LogFiles files, long fromOffset, IntConsumer throttle, Listener listener) throws IOException {
        var checker = new SegmentChecker(files, throttle);
        for (Segment segment : files.segmentsFrom(fromOffset)) {
            throttle.accept(Math.max(0, MIN_SEGMENT_BYTES - segment.sizeBytes()));
            SegmentFindings findings = checker.check(segment);
            // Only the repair clears a mark, since it may be at work on that segment.
            if (findings != null && (!findings.isIntact() || files.damage().includes(segment))) {
                files.damage().record(segment, findings.lacking());
            }
            listener.onChecked(segment, files.damage().includes(segment));
        }
    }
}
