package dev.klamm.log.repair;

import dev.klamm.config.TopicConfig;
import dev.klamm.log.files.LogFiles;
import dev.klamm.log.files.OffsetSpan;
import dev.klamm.log.files.ReplacementSegment;
import dev.klamm.log.files.StrayWriter;
import dev.klamm.log.io.UncachedFile;
import dev.klamm.log.repair.SegmentFindings.Hole;
import dev.klamm.log.segment.AbortedTransaction;
import dev.klamm.log.segment.BatchCursor;
import dev.klamm.log.segment.Segment;
import dev.klamm.log.segment.SegmentLoader;
import dev.klamm.log.segment.SegmentNames;
import dev.klamm.record.Batches;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.IntConsumer;
import org.apache.kafka.common.errors.CorruptRecordException;
import org.apache.kafka.common.record.internal.ControlRecordType;
import org.apache.kafka.common.record.internal.EndTransactionMarker;
import org.apache.kafka.common.record.internal.MemoryRecords;

/**
 * Writes the replacement of a damaged segment: its own intact batches, with batches from elsewhere in its holes, and
 * new indexes. The damaged file stays as it is until {@link #swapIn}. All calls block, and no compaction may run
 * meanwhile.
 */
public final class SegmentRewrite implements Closeable {
    /** Supplies the records of a hole. */
    public interface Source {
        /**
         * The next batches of the span, from its start on. Throws if there are none to be had.
         *
         * @param inTransaction whether a transaction may be open there, whose marker the batches must not lack
         */
        Patch read(OffsetSpan span, boolean inTransaction) throws IOException;
    }

    /**
     * Checked batches that take the place of the offsets below {@code endOffset}.
     *
     * @param lost whether those offsets are given up, with no batches
     * @param cleanedOffset of the log that they come from
     * @param purgedOffset of that log
     */
    public record Patch(ByteBuffer batches, long endOffset, boolean lost, long cleanedOffset, long purgedOffset) {}

    private final LogFiles files;
    private final TopicConfig config;
    private final SegmentFindings findings;
    private final Segment damaged;
    private final IntConsumer throttle;
    private final AbortReplay aborts;
    private final ReplacementSegment output;

    private long endOffset;
    private long dirtyFrom = Long.MAX_VALUE;
    private long purgedOffset;
    /** Whether bytes are left out for which no other copy was found. */
    private boolean dropsBytes;

    public SegmentRewrite(LogFiles files, TopicConfig config, SegmentFindings findings, IntConsumer throttle)
            throws IOException {
        this.files = files;
        this.config = config;
        this.findings = findings;
        this.damaged = findings.segment();
        this.throttle = throttle;
        this.endOffset = damaged.endOffset();
        this.aborts = AbortReplay.at(damaged, files);
        this.output = new ReplacementSegment(files, damaged.baseOffset(), config);
    }

    /**
     * Writes the replacement to disk. If several segments were lost, it covers only as many offsets as fit into one.
     */
    public void write(Source source) throws IOException {
        int position = 0;
        for (Hole hole : findings.holes()) {
            copyOwn(position, hole.startPosition());
            fill(hole, source);
            position = hole.endPosition();
        }
        copyOwn(position, findings.sizeBytes());
        output.covers(damaged);
        output.seal(endOffset - 1, files.epochs().epochAt(endOffset - 1));
        if (dropsBytes && damaged.path().toFile().length() > 0) {
            StrayWriter.write(
                    files.directory(), files.partition(), files.topicId(), stray -> stray.addWhole(damaged.path()));
        }
    }

    /**
     * Puts the replacement in the place of the damaged segment. The log's owner runs this exclusively. Returns false if
     * that segment has left the log.
     */
    public boolean swapIn() throws IOException {
        if (!files.isLive(damaged)) {
            return false;
        }
        if (purgedOffset > files.purgedOffset() || dirtyFrom < files.cleanedOffset()) {
            files.storePurgedOffset(Math.max(purgedOffset, files.purgedOffset()));
            files.markDirtyFrom(dirtyFrom);
        }
        if (endOffset < damaged.endOffset()) {
            output.followWith(standInForRest());
        }
        output.swapIn(() -> {});
        return true;
    }

    /** Deletes the replacement, unless it was swapped in. */
    @Override
    public void close() throws IOException {
        output.close();
    }

    private void copyOwn(int startPosition, int endPosition) throws IOException {
        if (startPosition == endPosition) {
            return;
        }
        try (var file = new UncachedFile(damaged.path(), throttle)) {
            BatchCursor cursor = new BatchCursor(file, endPosition).scanning();
            for (cursor.moveTo(startPosition); !cursor.atEnd(); cursor.next()) {
                if (!cursor.atBatch() || !cursor.hasValidCrc()) {
                    throw new CorruptRecordException(damaged.path() + " has changed since it was checked.");
                }
                append(cursor.batch());
            }
        }
    }

    private void fill(Hole hole, Source source) throws IOException {
        dropsBytes |= hole.offsets().isEmpty();
        boolean mayEndEarly = hole.offsets().endOffset() == damaged.endOffset();
        long appendedEnd = -1;
        for (OffsetSpan rest = hole.offsets().from(files.startOffset()); !rest.isEmpty(); ) {
            Patch patch = source.read(rest, aborts.mayHaveOpenTransaction());
            if (patch.lost()) {
                restoreAbortMarkers(new OffsetSpan(rest.startOffset(), patch.endOffset()));
            }
            ByteBuffer batches = patch.batches().duplicate();
            throttle.accept(batches.remaining());
            dropsBytes |= patch.lost();
            if (patch.cleanedOffset() < files.cleanedOffset()) {
                // The patch may have records that later tombstones here have yet to remove.
                dirtyFrom = Math.min(dirtyFrom, Math.max(rest.startOffset(), patch.cleanedOffset()));
            }
            if (patch.purgedOffset() > rest.startOffset()) {
                purgedOffset = Math.max(purgedOffset, Math.min(patch.purgedOffset(), patch.endOffset()));
            }
            while (batches.hasRemaining()) {
                ByteBuffer batch = Batches.take(batches);
                if (mayEndEarly && appendedEnd >= 0 && isTooLargeWith(batch)) {
                    endOffset = appendedEnd;
                    return;
                }
                // Only a hole that begins below the log's start offset, or after a filler, can begin inside a batch.
                if (Batches.baseOffset(batch) >= hole.offsets().startOffset()) {
                    append(batch);
                    appendedEnd = Batches.lastOffset(batch) + 1;
                }
            }
            rest = rest.from(patch.endOffset());
        }
    }

    private boolean isTooLargeWith(ByteBuffer batch) {
        return (long) output.sizeBytes() + batch.remaining() > Math.max(config.segmentBytes(), findings.sizeBytes());
    }

    private void append(ByteBuffer batch) throws IOException {
        output.append(batch);
        AbortedTransaction aborted = aborts.next(batch);
        if (aborts.isBlind() && Batches.isControl(batch)) {
            var marker = new OffsetSpan(Batches.baseOffset(batch), Batches.lastOffset(batch) + 1);
            aborted = storedAbortsIn(marker).stream().findAny().orElse(aborted);
        }
        if (aborted != null) {
            output.index(aborted);
        }
    }

    /** Without its marker, an aborted transaction would share the outcome of its producer's next one. */
    private void restoreAbortMarkers(OffsetSpan lost) throws IOException {
        for (AbortedTransaction aborted : storedAbortsIn(lost)) {
            Optional<Short> producerEpoch = aborts.openEpochOf(aborted.producerId());
            if (producerEpoch.isPresent()) {
                append(MemoryRecords.withEndTransactionMarker(
                                aborted.lastOffset(),
                                damaged.modifiedMs(),
                                files.epochs().epochAt(aborted.lastOffset()),
                                aborted.producerId(),
                                producerEpoch.get(),
                                new EndTransactionMarker(ControlRecordType.ABORT, 0))
                        .buffer());
            }
        }
    }

    /** Those whose markers lie in the span, by the damaged segment's index. */
    private List<AbortedTransaction> storedAbortsIn(OffsetSpan span) throws IOException {
        List<AbortedTransaction> found = new ArrayList<>();
        damaged.transactionIndex()
                .visitFrom(span.startOffset(), entry -> entry.lastOffset() < span.endOffset() && found.add(entry));
        return found;
    }

    /** The stored damage names these offsets already, so a crash from here on does not hide that they are missing. */
    private Segment standInForRest() throws IOException {
        SegmentNames.deleteIndexes(files.folder(), endOffset, "");
        Segment rest =
                Segment.create(files.folder(), endOffset, "", files.directory().openFiles());
        Files.setLastModifiedTime(rest.path(), FileTime.fromMillis(damaged.modifiedMs()));
        new SegmentLoader(rest, config.indexIntervalBytes()).loadDamaged(damaged.endOffset());
        storedAbortsIn(new OffsetSpan(endOffset, damaged.endOffset())).forEach(rest.transactionIndex()::add);
        rest.storeIndexes(true);
        return rest;
    }
}
