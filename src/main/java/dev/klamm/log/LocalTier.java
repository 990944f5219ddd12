package dev.klamm.log;

import dev.klamm.log.files.AbortedTransactionCollector;
import dev.klamm.log.files.EpochEnd;
import dev.klamm.log.files.LogFiles;
import dev.klamm.log.files.LogTruncation;
import dev.klamm.log.files.ResumePoint;
import dev.klamm.log.io.IoTask;
import dev.klamm.log.io.LogSlice;
import dev.klamm.log.producer.ProducerSnapshots;
import dev.klamm.log.producer.ProducerStateManager;
import dev.klamm.log.segment.AbortedTransaction;
import dev.klamm.log.segment.Segment;
import dev.klamm.log.segment.SegmentReader;
import dev.klamm.record.Batches;
import io.vertx.core.Future;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A log as the local tier of a tiered partition. It is used on the owner's thread. */
public final class LocalTier {
    private final LogFiles files;
    private final DiskTasks tasks;

    LocalTier(LogFiles files, DiskTasks tasks) {
        this.files = files;
        this.tasks = tasks;
    }

    /** Whether this log agrees with a remote tier that has this end offset, and this epoch in its last record. */
    public boolean continues(long endOffset, int lastEpoch) {
        long firstOffset = files.segments().get(0).baseOffset();
        long ownEnd = files.active().endOffset();
        if (endOffset > ownEnd) {
            return false;
        }
        if (endOffset < firstOffset || lastEpoch == EpochEnd.NO_EPOCH) {
            return true;
        }
        int ownEpoch = files.epochs().epochAt(endOffset - 1);
        // Recovery may lose the epoch that precedes the first record. That is tolerated only if the log has records,
        // since an empty log may lack the producer state as well.
        boolean epochLostInRecovery = ownEpoch == EpochEnd.NO_EPOCH && endOffset == firstOffset && ownEnd > firstOffset;
        return ownEpoch == lastEpoch || epochLostInRecovery;
    }

    /** Whether the epoch of the record just below the offset is known. */
    public boolean knowsEpochBelow(long offset) {
        return files.epochs().epochAt(offset - 1) != EpochEnd.NO_EPOCH;
    }

    /** Whether this epoch or an earlier one is known. If not, the local log cannot tell where this epoch ends. */
    public boolean knowsEpochUpTo(int epoch) {
        return files.epochs().hasAnyUpTo(epoch);
    }

    /** Lets retention delete what the remote tier holds, provided that this log {@link #continues} it. */
    public void onTiered(long endOffset, int lastEpoch) {
        if (continues(endOffset, lastEpoch)) {
            files.updateTieredOffset(endOffset);
        }
    }

    /** The size of the closed segments that reach past the offset. */
    public long closedBytesFrom(long offset) {
        List<Segment> segments = files.segmentsFrom(offset);
        long sizeBytes = 0;
        for (Segment segment : segments.subList(0, segments.size() - 1)) {
            sizeBytes += segment.endOffset() > offset ? segment.sizeBytes() : 0;
        }
        return sizeBytes;
    }

    /** The size of the segments that lie wholly at or past the offset. */
    public long bytesFrom(long offset) {
        long sizeBytes = 0;
        for (Segment segment : files.segmentsFrom(offset)) {
            sizeBytes += segment.baseOffset() >= offset ? segment.sizeBytes() : 0;
        }
        return sizeBytes;
    }

    /**
     * The first closed segment that ends past the offset, cut to begin there: replicas roll at different offsets, so
     * the previous leader's upload may end inside it. Null if there is none, if it ends past the stable offset, or
     * while it awaits a repair.
     */
    public Future<@Nullable ClosedSegment> closedFrom(long offset, long stableOffset, long wallClockMs) {
        if (firstClosed(offset, stableOffset) == null) {
            return Future.succeededFuture();
        }
        IoTask<Optional<ClosedSegment>> find = () -> {
            Segment segment = firstClosed(offset, stableOffset);
            return segment == null ? Optional.empty() : Optional.of(describe(segment, offset, wallClockMs));
        };
        return tasks.run(() -> files.withFlushLock(() -> files.withSharedLayoutLock(find)))
                .map(found -> found.orElse(null));
    }

    private @Nullable Segment firstClosed(long offset, long stableOffset) {
        List<Segment> segments = files.segmentsFrom(offset);
        for (Segment segment : segments.subList(0, segments.size() - 1)) {
            if (segment.endOffset() > offset && files.damage().includes(segment)) {
                return null;
            }
            if (segment.endOffset() > offset && segment.sizeBytes() > 0) {
                return segment.endOffset() <= stableOffset ? segment : null;
            }
        }
        return null;
    }

    private ClosedSegment describe(Segment segment, long offset, long wallClockMs) throws IOException {
        long baseOffset = Math.max(offset, segment.baseOffset());
        long endOffset = segment.endOffset();
        ProducerStateManager producers = new LogTruncation(files).producersAt(endOffset);
        var end = new ResumePoint(
                endOffset,
                files.epochs().epochAt(endOffset - 1),
                ProducerSnapshots.capture(producers, endOffset).content());
        List<AbortedTransaction> aborted = AbortedTransactionCollector.between(files, baseOffset, endOffset);
        try (SegmentReader reader = new SegmentReader(segment)) {
            reader.seek(baseOffset);
            int position = reader.cursor().position();
            int firstBatchBytes = Batches.sizeBytes(reader.cursor().header());
            LogSlice batches =
                    segment.slice(segment.retain(), position, segment.sizeBytes() - position, firstBatchBytes);
            return new ClosedSegment(baseOffset, end, segment.newestMs(wallClockMs), batches, aborted);
        }
    }
}
