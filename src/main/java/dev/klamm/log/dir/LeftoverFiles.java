package dev.klamm.log.dir;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.READ;

import dev.klamm.log.io.DamagedLogException;
import dev.klamm.log.io.FileOps;
import dev.klamm.log.producer.ProducerSnapshots;
import dev.klamm.log.segment.BatchCursor;
import dev.klamm.log.segment.SegmentNames;
import dev.klamm.record.Batches;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;

/** Finishes or undoes the deletions and compactions that a crash interrupted in a partition's folder. */
final class LeftoverFiles {
    private LeftoverFiles() {}

    /** Returns the base offsets of the remaining segments, and adds the snapshot files to {@code snapshots}. */
    static NavigableSet<Long> clear(Path folder, Map<String, Path> entries, ProducerSnapshots snapshots)
            throws IOException {
        NavigableSet<Long> bases = offsets(entries, SegmentNames.LOG);
        offsets(entries, SegmentNames.SNAPSHOT).forEach(snapshots::found);
        // Kafka may split one segment into several. The split is complete only if none of them is still .cleaned.
        NavigableSet<Long> unfinished = offsets(entries, SegmentNames.LOG + SegmentNames.CLEANED);
        for (long base : offsets(entries, SegmentNames.LOG + SegmentNames.SWAP)) {
            if (unfinished.floor(base) == null) {
                finishSwap(folder, base, bases);
            }
        }
        for (Map.Entry<String, Path> entry : entries.entrySet()) {
            if (SegmentNames.isTransient(entry.getKey()) || isOrphanedIndex(entry.getKey(), bases)) {
                Files.deleteIfExists(entry.getValue());
            }
        }
        return bases;
    }

    /** The indexes are left to be rebuilt, since it is not known which of them had been swapped. */
    private static void finishSwap(Path folder, long base, NavigableSet<Long> bases) throws IOException {
        Path swap = SegmentNames.of(folder, base, SegmentNames.LOG + SegmentNames.SWAP);
        for (long replaced : List.copyOf(bases.subSet(base, true, lastOffset(swap, base), true))) {
            Files.delete(SegmentNames.of(folder, replaced, SegmentNames.LOG));
            bases.remove(replaced);
        }
        SegmentNames.deleteIndexes(folder, base, "");
        FileOps.sync(folder);
        Files.move(swap, SegmentNames.of(folder, base, SegmentNames.LOG), ATOMIC_MOVE);
        FileOps.sync(folder);
        bases.add(base);
    }

    private static long lastOffset(Path swap, long base) throws IOException {
        long lastOffset = base;
        try (FileChannel channel = FileChannel.open(swap, READ)) {
            BatchCursor cursor = new BatchCursor(channel, (int) channel.size()).scanning();
            for (; !cursor.atEnd(); cursor.next()) {
                if (!cursor.atBatch() || !cursor.hasValidCrc()) {
                    throw new DamagedLogException(
                            swap + " is damaged at byte " + cursor.position() + ".",
                            "Move the partition's folder out of the log directory, and it is copied from the leader.");
                }
                lastOffset = Math.max(lastOffset, Batches.lastOffset(cursor.header()));
            }
        }
        return lastOffset;
    }

    private static boolean isOrphanedIndex(String name, NavigableSet<Long> bases) {
        for (String index : SegmentNames.INDEXES) {
            long offset = SegmentNames.offsetOf(name, index);
            if (offset >= 0 && !bases.contains(offset)) {
                return true;
            }
        }
        return false;
    }

    private static NavigableSet<Long> offsets(Map<String, Path> entries, String suffix) {
        NavigableSet<Long> offsets = new TreeSet<>();
        for (String name : entries.keySet()) {
            long offset = SegmentNames.offsetOf(name, suffix);
            if (offset >= 0) {
                offsets.add(offset);
            }
        }
        return offsets;
    }
}
