package dev.klamm.log.dir;

import dev.klamm.log.files.LogFiles;
import dev.klamm.log.files.OffsetSpan;
import dev.klamm.log.io.FileOps;
import dev.klamm.log.segment.Segment;
import dev.klamm.log.segment.SegmentLoader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Tells recovery whether a gap in a log's offsets means lost records, and puts damaged segments in their place. All
 * calls block.
 *
 * <p>Klamm leaves no gap between segments. Kafka's compaction does, so a gap counts as a loss only with evidence.
 */
final class LostRecords {
    /** A roll skips offsets only where an index cannot span them, so a gap of this size is deliberate. */
    static final long MIN_DELIBERATE_GAP = 1L << 30;

    /** More than any batch holds. */
    private static final long MAX_BATCH_RECORDS = 1L << 28;

    /**
     * What a partition's folder shows.
     *
     * @param orphanedIndexes the base offsets of indexes whose segment is gone, though nothing was deleting it
     * @param recorded what {@link LogDamage} had stored
     * @param lacksBytes whether the end-offset file has the rolled segments larger
     * @param sizeIsCurrent whether that file is up to date. If not, retention or compaction may explain the difference.
     */
    record Evidence(
            NavigableSet<Long> orphanedIndexes,
            List<OffsetSpan> recorded,
            BooleanSupplier lacksBytes,
            boolean sizeIsCurrent,
            boolean neverCompacted) {}

    private final LogDirectory directory;
    private final Path folder;
    private final Evidence evidence;
    private final List<Segment> damaged = new ArrayList<>();

    private @Nullable Boolean lacksBytes;

    LostRecords(LogDirectory directory, Path folder, Evidence evidence) {
        this.directory = directory;
        this.folder = folder;
        this.evidence = evidence;
    }

    /** For a gap between two segments. */
    boolean isLoss(long startOffset, long endOffset, boolean indexesOutliveFile) {
        return startOffset < endOffset
                && endOffset - startOffset < MIN_DELIBERATE_GAP
                && (indexesOutliveFile
                        || hasTraces(startOffset, endOffset)
                        || (evidence.neverCompacted() && lacksBytes()));
    }

    /**
     * The base offset of the lost segments before the first one, if there are any. The checkpointed start offset alone
     * proves nothing, since retention may have passed it.
     */
    OptionalLong lostBaseBelow(long firstBase, long startOffset, boolean isCertain) {
        Long orphan = evidence.orphanedIndexes().ceiling(0L);
        if (startOffset >= firstBase || !(isCertain || hasTraces(0, firstBase))) {
            return OptionalLong.empty();
        }
        // The start offset may lie inside a batch, and a segment's base must not be past that of its first batch.
        long base = orphan != null && orphan < firstBase ? orphan : startOffset - MAX_BATCH_RECORDS;
        return OptionalLong.of(Math.max(Math.max(0, base), firstBase - Integer.MAX_VALUE));
    }

    /** Loads a segment as one that once ended at this offset. */
    void loadDamaged(Segment segment, long endOffset) throws IOException {
        new SegmentLoader(segment, 0).loadDamaged(endOffset);
        damaged.add(segment);
    }

    /**
     * Empty, damaged segments in the place of lost ones: one for each whose indexes remain, since readers of earlier
     * offsets need the aborted transactions there. Retention takes their age from the given time.
     */
    List<Segment> standIns(long startOffset, long endOffset, long modifiedMs) throws IOException {
        NavigableSet<Long> bases = new TreeSet<>(evidence.orphanedIndexes().subSet(startOffset, endOffset));
        bases.add(startOffset);
        List<Segment> standIns = new ArrayList<>();
        for (long base : bases) {
            Segment segment = new Segment(folder, base, "", directory.openFiles());
            segment.storeIndexes(true); // Creates those that are missing, or the next start would replay from here.
            FileOps.makeEmpty(segment.path());
            Files.setLastModifiedTime(segment.path(), FileTime.fromMillis(modifiedMs));
            loadDamaged(segment, Objects.requireNonNullElse(bases.higher(base), endOffset));
            standIns.add(segment);
        }
        return standIns;
    }

    /** A segment that was found damaged counts as wholly so, until the repair has checked it. */
    void recordIn(LogFiles files) throws IOException {
        for (OffsetSpan span : evidence.recorded()) {
            Segment segment = files.segmentsFrom(span.startOffset()).get(0);
            files.damage()
                    .record(
                            segment,
                            evidence.recorded().stream()
                                    .filter(each -> each.startOffset() >= segment.baseOffset()
                                            && each.endOffset() <= segment.endOffset())
                                    .toList());
        }
        for (Segment segment : damaged) {
            files.damage().record(segment, List.of(new OffsetSpan(segment.baseOffset(), segment.endOffset())));
        }
        if (!damaged.isEmpty()) {
            files.damage().store();
        }
    }

    private boolean hasTraces(long startOffset, long endOffset) {
        return !evidence.orphanedIndexes().subSet(startOffset, endOffset).isEmpty()
                || evidence.recorded().stream()
                        .anyMatch(span -> span.startOffset() < endOffset && span.endOffset() > startOffset)
                || (evidence.sizeIsCurrent() && lacksBytes());
    }

    private boolean lacksBytes() {
        if (lacksBytes == null) {
            lacksBytes = evidence.lacksBytes().getAsBoolean();
        }
        return lacksBytes;
    }
}
