package dev.klamm.log.cleaner;

import dev.klamm.log.files.AbortedTransactionCollector;
import dev.klamm.log.files.LogFiles;
import dev.klamm.log.files.ReplacementSegment;
import dev.klamm.log.io.FileOps;
import dev.klamm.log.segment.AbortedTransaction;
import dev.klamm.log.segment.BatchCursor;
import dev.klamm.log.segment.Segment;
import dev.klamm.log.segment.SegmentReader;
import dev.klamm.record.BatchRewriter;
import dev.klamm.record.Batches;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Puts as many of a log's dirty keys as fit into an {@link OffsetMap}, and then rewrites the log up to the last of
 * them. It starts at the oldest segment, so an interrupted pass never leaves a record without its tombstone or abort
 * marker.
 *
 * <p>Nothing else truncates or removes segments while a compaction runs, so it reads them without the layout lock.
 */
final class CompactionPass {
    private final LogFiles files;
    private final CompactionPlan plan;
    private final Compaction compaction;
    private final Compaction.Runner runner;
    private final long firstOffset;
    private final OffsetMap keys;
    /** Where the offset map ends. */
    private long endOffset;

    // Of the segment that is being written:
    private boolean changed;
    private long lastOffset;
    private int lastEpoch;

    CompactionPass(LogFiles files, CompactionPlan plan, Compaction compaction, Compaction.Runner runner) {
        this.files = files;
        this.plan = plan;
        this.compaction = compaction;
        this.runner = runner;
        this.firstOffset =
                Math.max(files.cleanedOffset(), files.segments().get(0).baseOffset());
        this.keys = new OffsetMap(firstOffset, plan.endOffset(), runner.keyBytes());
        this.endOffset = plan.endOffset();
    }

    void run() throws IOException {
        // From now on the purged offset no longer follows the cleaned offset.
        compaction.runOrFailDirectory(() -> files.storePurgedOffset(files.purgedOffset()));
        mapKeys();
        CompactionFilter filter = new CompactionFilter(plan, keys, endOffset, files::purgeLimit, runner.wallClockMs());
        AbortedBatchFinder aborts = new AbortedBatchFinder(files);
        Queue<Segment> sources = new ArrayDeque<>(below(endOffset, files.segments()));
        while (!sources.isEmpty()) {
            rewriteNext(sources, filter, aborts);
        }
        files.advanceCleanedOffset(endOffset);
        files.updateDeleteHorizon(filter.lastHorizonMs() < 0 ? Long.MAX_VALUE : filter.lastHorizonMs());
    }

    private void mapKeys() throws IOException {
        AbortedBatchFinder aborts = new AbortedBatchFinder(files);
        for (Segment segment : below(endOffset, files.segmentsFrom(firstOffset))) {
            try (SegmentReader reader = new SegmentReader(segment)) {
                reader.seek(firstOffset);
                for (BatchCursor cursor = reader.cursor().scanning(); reader.hasBatch(); cursor.next()) {
                    mapKeysOf(read(reader), aborts);
                    if (endOffset < plan.endOffset()) {
                        return;
                    }
                }
            }
        }
    }

    private void mapKeysOf(ByteBuffer batch, AbortedBatchFinder aborts) throws IOException {
        if (!Batches.isControl(batch) && Batches.recordCount(batch) > 0 && aborts.abortOf(batch) == null) {
            BatchRewriter.forEachKey(batch, (index, offset, key, tombstone) -> {
                if (key != null && offset >= firstOffset && offset < endOffset && !keys.put(key, offset)) {
                    endOffset = offset;
                }
            });
        }
    }

    /** Makes one segment of the first source and of as many more as fit. */
    private void rewriteNext(Queue<Segment> sources, CompactionFilter filter, AbortedBatchFinder aborts)
            throws IOException {
        changed = false;
        lastOffset = -1;
        try (ReplacementSegment cleaned =
                new ReplacementSegment(files, sources.element().baseOffset(), plan.config())) {
            do {
                copy(sources.remove(), cleaned, filter, aborts);
            } while (!sources.isEmpty() && cleaned.hasRoomFor(sources.element(), runner.wallClockMs()));
            if (changed || cleaned.sourceCount() > 1) {
                cleaned.seal(lastOffset, lastEpoch);
                compaction.runOrFailDirectory(() -> {
                    files.storePurgedOffset(Math.max(files.purgedOffset(), filter.purgedOffset()));
                    deleteSnapshotsBelow(cleaned.sourcesEndOffset());
                    runner.afterStep();
                    runner.onShrunk(cleaned.swapIn(runner::afterStep));
                });
            }
        }
    }

    /** A replay from an older snapshot could leave a transaction open for ever, once its marker is removed. */
    private void deleteSnapshotsBelow(long offset) throws IOException {
        files.withFlushLock(() -> {
            if (files.snapshots().deleteIf(each -> each < offset)) {
                FileOps.sync(files.folder());
            }
        });
    }

    private void copy(Segment source, ReplacementSegment cleaned, CompactionFilter filter, AbortedBatchFinder aborts)
            throws IOException {
        try (SegmentReader reader = new SegmentReader(source)) {
            for (BatchCursor cursor = reader.cursor().scanning(); reader.hasBatch(); cursor.next()) {
                ByteBuffer batch = read(reader);
                lastOffset = Batches.lastOffset(batch);
                lastEpoch = Batches.leaderEpoch(batch);
                AbortedTransaction aborted = aborts.abortOf(batch);
                ByteBuffer retained = filter.filter(batch, aborted != null);
                boolean wasFiller = Batches.recordCount(batch) == 0 && !Batches.hasProducer(batch);
                changed |= !wasFiller && !batch.equals(retained);
                if (retained != null) {
                    cleaned.append(retained);
                    compaction.throttle(runner, retained.remaining());
                    if (aborted != null && aborted.lastOffset() == lastOffset) {
                        cleaned.index(aborted);
                    }
                }
            }
        }
        cleaned.covers(source);
    }

    private ByteBuffer read(SegmentReader reader) throws IOException {
        ByteBuffer batch = reader.checkedBatch();
        compaction.throttle(runner, batch.remaining());
        return batch;
    }

    private static List<Segment> below(long offset, List<Segment> segments) {
        return segments.stream()
                .filter(segment -> segment.baseOffset() < offset)
                .toList();
    }

    /** Finds the aborted batches in one forward scan of a log, loading one window of offsets at a time. */
    private static final class AbortedBatchFinder {
        private static final int WINDOW_OFFSETS = 1 << 16;

        private final LogFiles files;
        private final Map<Long, Queue<AbortedTransaction>> byProducer = new HashMap<>();
        private long windowEnd = -1;

        AbortedBatchFinder(LogFiles files) {
            this.files = files;
        }

        /** Blocks. The aborted transaction of which this is a batch or the marker, if any. */
        @Nullable
        AbortedTransaction abortOf(ByteBuffer batch) throws IOException {
            if (!Batches.isTransactional(batch)) {
                return null;
            }
            long offset = Batches.lastOffset(batch);
            if (offset >= windowEnd) {
                windowEnd = offset + WINDOW_OFFSETS;
                byProducer.clear();
                for (AbortedTransaction aborted : files.withSharedLayoutLock(
                        () -> AbortedTransactionCollector.between(files, offset, windowEnd))) {
                    byProducer
                            .computeIfAbsent(aborted.producerId(), id -> new ArrayDeque<>())
                            .add(aborted);
                }
            }
            Queue<AbortedTransaction> ofProducer = byProducer.get(Batches.producerId(batch));
            if (ofProducer == null) {
                return null;
            }
            while (!ofProducer.isEmpty() && ofProducer.element().lastOffset() < offset) {
                ofProducer.remove();
            }
            AbortedTransaction next = ofProducer.peek();
            return next != null && next.firstOffset() <= offset ? next : null;
        }
    }
}
