package dev.klamm.log;

import dev.klamm.config.TopicConfig;
import dev.klamm.log.files.AbortedTransactionCollector;
import dev.klamm.log.io.LogSlice;
import dev.klamm.log.io.OpenFile;
import dev.klamm.log.segment.AbortedTransaction;
import dev.klamm.log.segment.IndexFile;
import dev.klamm.log.segment.Segment;
import dev.klamm.log.segment.SegmentSlice;
import dev.klamm.record.Batches;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** The end of a log as its owner sees it: the active segment, the batches staged for it and those last written. */
final class LogTail {
    private static final int FIRST_STAGE_CAPACITY = 4;

    private final RecentBatches recent = new RecentBatches();
    private final Segment segment;
    /** The fraction of {@code segment.jitter.ms} that this segment gets. */
    private final double jitterShare = ThreadLocalRandom.current().nextDouble();
    /** Retained from {@link Log#hasRoomFor} until the write, so that the file is not closed in between. */
    private @Nullable OpenFile pinned;

    private ByteBuffer[] staged = new ByteBuffer[FIRST_STAGE_CAPACITY];
    private int stagedCount;
    private int stagedBytes;
    private long endOffset;
    private long firstTimestamp;
    /** The time of the first append since this segment was created or loaded, or -1. */
    private long firstAppendMs = -1;

    LogTail(Segment segment) {
        this.segment = segment;
        this.endOffset = segment.endOffset();
        this.firstTimestamp = segment.firstTimestamp();
    }

    Segment segment() {
        return segment;
    }

    long endOffset() {
        return endOffset;
    }

    int stagedBytes() {
        return stagedBytes;
    }

    /** Whether the batch belongs in a new segment. */
    boolean isFullFor(ByteBuffer batch, TopicConfig config, long wallClockMs) {
        if (lastOffsetOf(batch) - segment.baseOffset() > Integer.MAX_VALUE) {
            return true;
        }
        long sizeBytes = (long) segment.sizeBytes() + stagedBytes;
        return sizeBytes > 0
                && (sizeBytes + Batches.sizeBytes(batch) > config.segmentBytes()
                        || indexesAreFull(config.segmentIndexBytes())
                        || ageMs(batch, config, wallClockMs) > maxAgeMs(config));
    }

    /** The base offset of a new segment: the end offset, or the batch's own if an index could not span the gap. */
    long nextBaseOffsetFor(ByteBuffer batch) {
        return lastOffsetOf(batch) - endOffset > Integer.MAX_VALUE ? Batches.baseOffset(batch) : endOffset;
    }

    /** Returns false if the file must be opened first. */
    boolean tryPin() {
        if (pinned == null) {
            pinned = segment.tryRetain();
        }
        return pinned != null;
    }

    /** Takes over the caller's reference to the segment's file. */
    void pin(OpenFile file) {
        unpin();
        pinned = file;
    }

    void unpin() {
        if (pinned != null) {
            pinned.release();
            pinned = null;
        }
    }

    void stage(ByteBuffer batch, long wallClockMs) {
        if (segment.sizeBytes() + stagedBytes == 0) {
            firstTimestamp = Batches.maxTimestamp(batch);
            segment.appendTimes().onFirstAppend(wallClockMs);
        }
        if (firstAppendMs < 0) {
            firstAppendMs = wallClockMs;
        }
        if (stagedCount == staged.length) {
            staged = Arrays.copyOf(staged, 2 * stagedCount);
        }
        staged[stagedCount++] = batch.slice(batch.position(), Batches.sizeBytes(batch));
        stagedBytes += Batches.sizeBytes(batch);
        endOffset = Batches.lastOffset(batch) + 1;
    }

    /** Writes the staged batches. They become visible to reads only once they are in the file. */
    void write(int indexIntervalBytes) throws IOException {
        if (pinned == null) {
            throw new IllegalStateException("Batches were staged without room for them.");
        }
        pinned.write(staged, stagedCount, segment.sizeBytes());
        for (int i = 0; i < stagedCount; i++) {
            ByteBuffer batch = staged[i].rewind();
            recent.add(segment.endOffset(), Batches.lastOffset(batch), segment.sizeBytes(), batch.remaining());
            segment.extend(batch, indexIntervalBytes);
        }
    }

    /** Releases the staged buffers and the file, whether the write succeeded or not. */
    void unstage() {
        Arrays.fill(staged, 0, stagedCount, null);
        stagedCount = 0;
        stagedBytes = 0;
        unpin();
    }

    /** True only if the recent batches show that a read from the offset would find nothing below the limit. */
    boolean hasNothingBetween(long offset, long limitOffset) {
        return recent.covers(offset) && recent.find(offset) >= recent.find(limitOffset);
    }

    /** Null if the read needs a worker. The caller has ruled out {@link #hasNothingBetween}. */
    @Nullable
    LogSlice tryRead(long offset, long limitOffset, int maxBytes) {
        OpenFile file = recent.covers(offset) ? segment.tryRetain() : null;
        if (file == null) {
            return null;
        }
        int first = recent.find(offset);
        int position = recent.positionOf(first);
        int firstBatchBytes = recent.positionOf(first + 1) - position;
        int availableBytes = recent.positionOf(recent.find(limitOffset)) - position;
        return segment.slice(
                file, position, SegmentSlice.sizeFor(availableBytes, firstBatchBytes, maxBytes), firstBatchBytes);
    }

    /** Null if the list needs a worker. */
    @Nullable
    List<AbortedTransaction> tryListAborted(long offset, long limitOffset) {
        AbortedTransactionCollector collector = new AbortedTransactionCollector(limitOffset);
        return recent.covers(offset) && segment.transactionIndex().tryVisitFrom(offset, collector)
                ? collector.byFirstOffset()
                : null;
    }

    /** Frees the buffers that only a busy log needs. */
    void releaseMemory() {
        recent.clear();
        staged = new ByteBuffer[FIRST_STAGE_CAPACITY];
    }

    /** A producer's batch still has the base offset 0, while a replicated one has its offsets. */
    private long lastOffsetOf(ByteBuffer batch) {
        return Math.max(endOffset, Batches.baseOffset(batch)) + Batches.lastOffsetDelta(batch);
    }

    /** Any staged batch may add an entry, and the time index keeps room for the entry that a roll adds. */
    private boolean indexesAreFull(int maxBytes) {
        return segment.offsetIndex().count() + stagedCount >= maxBytes / IndexFile.OFFSET_ENTRY_BYTES
                || segment.timeIndex().count() + stagedCount >= maxBytes / IndexFile.TIME_ENTRY_BYTES - 1;
    }

    /** Age is by the records' timestamps, if any, so that a follower that catches up rolls as its leader did. */
    private long ageMs(ByteBuffer batch, TopicConfig config, long wallClockMs) {
        if (firstTimestamp < 0) {
            return firstAppendMs < 0 ? 0 : wallClockMs - firstAppendMs;
        }
        boolean getsLogAppendTime = config.logAppendTime() && Batches.baseOffset(batch) < endOffset;
        long batchMs = getsLogAppendTime ? wallClockMs : Math.min(Batches.maxTimestamp(batch), wallClockMs);
        return batchMs - segment.appendTimes().oldestMs(firstTimestamp, wallClockMs);
    }

    private long maxAgeMs(TopicConfig config) {
        long ageMs = config.compacts() ? Math.min(config.segmentMs(), config.maxCompactionLagMs()) : config.segmentMs();
        return ageMs - (long) (jitterShare * Math.min(config.segmentJitterMs(), ageMs));
    }
}
