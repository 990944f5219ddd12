package dev.klamm.log.files;

import dev.klamm.log.io.FileOps;
import dev.klamm.log.producer.ProducerSnapshots;
import dev.klamm.log.producer.ProducerSnapshots.Restored;
import dev.klamm.log.producer.ProducerStateManager;
import dev.klamm.log.segment.BatchCursor;
import dev.klamm.log.segment.Segment;
import dev.klamm.log.segment.SegmentLoader;
import dev.klamm.log.segment.SegmentReader;
import dev.klamm.record.Batches;
import java.io.IOException;
import java.util.List;
import org.apache.kafka.common.errors.CorruptRecordException;

/**
 * Truncates a log, on a worker, while the owner writes nothing. Checkpoints and snapshots are lowered first, and then
 * segments are deleted from the newest on, so a crash at any step leaves a valid log that is merely longer.
 */
public record LogTruncation(LogFiles files) {

    /**
     * Returns the producer state at the new end: the given object, if no producer's batch was removed.
     *
     * @throws CorruptRecordException if damage hides the new end or that state. Nothing has changed then.
     */
    public ProducerStateManager truncateTo(long offset, int indexIntervalBytes, ProducerStateManager producers)
            throws IOException {
        return files.withFlushLock(() -> {
            ProducerStateManager remaining = files.withSharedLayoutLock(() -> {
                requireIntactBelow(offset);
                return producers.lastChangeOffset() >= offset ? producersAt(offset) : producers;
            });
            files.withExclusiveLayoutLock(() -> truncateSegments(offset, indexIntervalBytes));
            return remaining;
        });
    }

    public void restartAt(long offset) throws IOException {
        files.withFlushLock(() -> files.withExclusiveLayoutLock(() -> {
            files.retractTo(0);
            List<Segment> old = files.segments();
            for (int i = old.size() - 1; i >= 0; i--) {
                files.discard(old.get(i));
            }
            files.startEmptyAt(offset);
        }));
    }

    /** The epoch is stored last, so an empty log without one shows that a crash interrupted this. It is then redone. */
    public ProducerStateManager resumeAt(ResumePoint point) throws IOException {
        restartAt(point.offset());
        return files.withFlushLock(() -> {
            if (point.producers().hasRemaining()) {
                files.snapshots()
                        .store(new ProducerSnapshots.Snapshot(
                                point.offset(), point.producers().duplicate()));
            }
            files.epochs().assign(point.lastEpoch(), point.offset() - 1);
            files.storeEpochs();
            files.directory().checkpoint();
            return files.withSharedLayoutLock(() -> producersAt(point.offset()));
        });
    }

    /** Throws if damage would keep a truncation from finding the offset. The caller holds the layout lock. */
    void requireIntactBelow(long offset) throws IOException {
        Segment segment = files.segmentsFrom(offset).get(0);
        if (files.damage().includes(segment)) {
            throw new CorruptRecordException(segment.path() + " cannot be truncated until it is repaired.");
        }
        try (SegmentReader reader = new SegmentReader(segment)) {
            reader.requireTruncatableAt(offset);
        }
    }

    private void truncateSegments(long offset, int indexIntervalBytes) throws IOException {
        List<Segment> all = files.segments();
        List<Segment> affected = files.segmentsFrom(offset);
        Segment last = affected.get(0);
        SegmentLoader loader = new SegmentLoader(last, indexIntervalBytes);
        loader.rewindBelow(offset);
        String corruption = loader.readOn(offset, false, header -> {});
        if (corruption != null) {
            throw new IOException(last.path() + " is damaged at byte " + last.sizeBytes() + ": " + corruption + ".");
        }
        files.retractTo(last.endOffset());
        for (int i = affected.size() - 1; i > 0; i--) {
            files.discard(affected.get(i));
        }
        if (affected.size() > 1) {
            FileOps.sync(files.folder());
        }
        last.truncateFile();
        last.transactionIndex().keepBelow(last.endOffset());
        files.publish(all.subList(0, all.size() - affected.size() + 1));
    }

    /** The producer state of the batches below the offset. The caller holds the flush lock and the layout lock. */
    public ProducerStateManager producersAt(long endOffset) throws IOException {
        Restored restored = files.snapshots().restore(files.segments().get(0).baseOffset(), endOffset);
        for (Segment segment : files.segmentsFrom(restored.offset())) {
            if (segment.baseOffset() >= endOffset) {
                break;
            }
            OffsetSpan damaged = files.damage().firstAfter(Math.max(restored.offset(), segment.baseOffset()));
            if (damaged != null && damaged.startOffset() < Math.min(endOffset, segment.endOffset())) {
                throw new CorruptRecordException(files.partition() + " lacks the " + damaged + ".");
            }
            try (SegmentReader reader = new SegmentReader(segment)) {
                BatchCursor cursor = reader.cursor();
                for (reader.seek(restored.offset()); reader.hasBatch(); cursor.next()) {
                    if (Batches.lastOffset(cursor.header()) >= endOffset) {
                        break;
                    }
                    restored.producers().onAppended(cursor.headerOrMarker(), segment.modifiedMs());
                }
            }
        }
        return restored.producers();
    }
}
