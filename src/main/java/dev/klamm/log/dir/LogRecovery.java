package dev.klamm.log.dir;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.READ;

import dev.klamm.config.Settings;
import dev.klamm.log.files.CheckpointedOffsets;
import dev.klamm.log.files.LeaderEpochCache;
import dev.klamm.log.files.LogFiles;
import dev.klamm.log.files.PartitionFolder;
import dev.klamm.log.files.StrayWriter;
import dev.klamm.log.io.DamagedLogException;
import dev.klamm.log.io.FileOps;
import dev.klamm.log.producer.ProducerSnapshots;
import dev.klamm.log.producer.ProducerSnapshots.Restored;
import dev.klamm.log.producer.ProducerSnapshots.Snapshot;
import dev.klamm.log.producer.ProducerStateManager;
import dev.klamm.log.segment.AbortedTransaction;
import dev.klamm.log.segment.BatchCursor;
import dev.klamm.log.segment.Segment;
import dev.klamm.log.segment.SegmentLoader;
import dev.klamm.log.segment.SegmentNames;
import dev.klamm.log.segment.TransactionIndex;
import dev.klamm.record.Batches;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.KafkaStorageException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Loads one partition's folder. Replay begins at the newest producer snapshot that is not past the recovery point. Of
 * earlier segments it reads only the end. From the snapshot on it checks every batch, and rebuilds indexes, epochs and
 * producer state. After a clean shutdown that snapshot is at the log's end, so a clean start needs no separate path.
 */
final class LogRecovery {
    /** An operator puts this file in a damaged folder to have the log truncated at the damage. */
    static final String ACCEPT_LOSS = "accept-loss";

    private static final Logger LOG = LoggerFactory.getLogger(LogRecovery.class);
    /** A smaller gap between segments means lost records: a roll skips offsets only where an index cannot span them. */
    private static final long MIN_DELIBERATE_GAP = 1L << 30;

    private final LogDirectory directory;
    private final TopicPartition partition;
    private final Path folder;
    private final CheckpointedOffsets checkpointed;
    private final LeaderEpochCache epochs;
    private final ProducerSnapshots snapshots;
    private final List<Segment> segments = new ArrayList<>();
    private boolean acceptsLoss;
    /** Captured at the last segment's base if the replay began before it, since retention may delete the rest. */
    private @Nullable Snapshot activeBaseSnapshot;

    LogRecovery(LogDirectory directory, TopicPartition partition, CheckpointedOffsets checkpointed) {
        this.directory = directory;
        this.partition = partition;
        this.checkpointed = checkpointed;
        this.folder = PartitionFolder.of(directory.path(), partition);
        this.epochs = new LeaderEpochCache(folder);
        this.snapshots = new ProducerSnapshots(folder);
    }

    /** @throws DamagedLogException with every segment left as it was found */
    StoredLog run() throws IOException {
        try {
            return load();
        } finally {
            segments.forEach(Segment::close);
        }
    }

    private StoredLog load() throws IOException {
        Uuid topicId = PartitionFolder.readTopicId(folder);
        Map<String, Path> entries = new LinkedHashMap<>();
        FileOps.list(folder).forEach(entry -> entries.put(entry.getFileName().toString(), entry));
        acceptsLoss = entries.containsKey(ACCEPT_LOSS);
        offsets(entries, SegmentNames.SNAPSHOT).forEach(snapshots::found);
        NavigableSet<Long> bases = clearLeftovers(entries);
        long recoveryPoint = acceptsLoss ? 0 : checkpointed.recoveryPoint();
        // A snapshot also proves a flush, even if no checkpoint has been written since.
        long flushedOffset = acceptsLoss ? 0 : Math.max(recoveryPoint, snapshots.newestOffset());
        long firstBase = bases.isEmpty() ? 0 : bases.first();
        long epochsKnownBelow = epochs.load() ? epochsTrustedBelow(recoveryPoint, firstBase) : 0;
        epochs.dropFrom(epochsKnownBelow);
        deleteSnapshotsPastLostIndexes(bases, recoveryPoint);
        // Retention may have passed the recovery point. The snapshot at the log's start then covers all before it.
        Restored restored = snapshots.restore(firstBase, Math.max(firstBase, epochsKnownBelow));

        String corruption = readSegments(bases, restored, epochsKnownBelow, flushedOffset);
        long endOffset = segments.isEmpty() ? 0 : last().endOffset();
        if (endOffset < flushedOffset
                || (corruption != null && last().baseOffset() < flushedBase(bases, flushedOffset))) {
            throw damaged(corruption, endOffset, flushedOffset);
        }
        if (corruption != null) {
            truncateTail(corruption, topicId, bases.tailSet(last().baseOffset(), false));
        }
        if (snapshots.deleteIf(offset -> offset > endOffset)) {
            FileOps.sync(folder);
        }
        ProducerStateManager producers = restored.producers();
        if (segments.isEmpty() || endOffset < checkpointed.startOffset()) {
            startAfresh();
            producers = new ProducerStateManager(0);
        }
        if (acceptsLoss) {
            Files.deleteIfExists(folder.resolve(ACCEPT_LOSS));
        }
        return new StoredLog(directory, buildLogFiles(topicId, recoveryPoint), producers);
    }

    /** Finishes or undoes interrupted deletions and compactions. Returns the base offsets of the remaining segments. */
    private NavigableSet<Long> clearLeftovers(Map<String, Path> entries) throws IOException {
        NavigableSet<Long> bases = offsets(entries, SegmentNames.LOG);

        // Kafka may split one segment into several. The split is complete only if none of them is still .cleaned.
        NavigableSet<Long> unfinished = offsets(entries, SegmentNames.LOG + SegmentNames.CLEANED);
        for (long base : offsets(entries, SegmentNames.LOG + SegmentNames.SWAP)) {
            if (unfinished.floor(base) == null) {
                finishSwap(base, bases);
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
    private void finishSwap(long base, NavigableSet<Long> bases) throws IOException {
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

    /**
     * How far the epoch file can be trusted. If retention has passed the recovery point, the epochs in between cannot
     * be rebuilt from batches, and without them an earlier epoch would seem to reach the first segment. So the file is
     * then trusted up to that segment if a snapshot proves a flush, and otherwise not at all.
     */
    private long epochsTrustedBelow(long recoveryPoint, long firstBase) {
        if (recoveryPoint >= firstBase) {
            return recoveryPoint;
        }
        return snapshots.newestOffset() >= firstBase ? firstBase : 0;
    }

    /**
     * Only a replay of the producer state can rebuild a transaction index. Most segments have none, so a lost one shows
     * only by a missing offset index, or by the count in the end-offset file, which does not name the segment.
     */
    private void deleteSnapshotsPastLostIndexes(NavigableSet<Long> bases, long recoveryPoint) throws IOException {
        boolean anyTransactionIndexIsLost = lacksTransactionIndexes(bases);
        for (long base : bases.headSet(recoveryPoint, false)) {
            if (anyTransactionIndexIsLost
                    || !Files.exists(SegmentNames.of(folder, base, SegmentNames.OFFSET_INDEX))
                    || TransactionIndex.isTorn(SegmentNames.of(folder, base, SegmentNames.TRANSACTION_INDEX))) {
                snapshots.deleteIf(offset -> offset > base);
                FileOps.sync(folder);
                return;
            }
        }
    }

    private boolean lacksTransactionIndexes(NavigableSet<Long> bases) throws IOException {
        long missing = directory.endOffsetSlot(partition).transactionIndexes();
        for (long base : bases) {
            if (missing > 0
                    && TransactionIndex.hasEntries(SegmentNames.of(folder, base, SegmentNames.TRANSACTION_INDEX))) {
                missing--;
            }
        }
        return missing > 0;
    }

    /** Stops at the first corruption and returns its description. The last segment read then ends just before it. */
    private @Nullable String readSegments(
            NavigableSet<Long> bases, Restored restored, long epochsKnownBelow, long flushedOffset) throws IOException {
        int indexIntervalBytes = directory.config().get(Settings.LOG_INDEX_INTERVAL_BYTES);
        for (long base : bases) {
            Long nextBase = bases.higher(base);
            Segment segment = new Segment(folder, base, "", directory.openFiles());
            segments.add(segment);
            SegmentLoader loader = new SegmentLoader(segment, indexIntervalBytes);
            String corruption;
            if (nextBase != null && nextBase <= restored.offset()) {
                corruption = loader.loadSealed();
            } else {
                if (nextBase == null && base > restored.offset()) {
                    activeBaseSnapshot = ProducerSnapshots.capture(restored.producers(), base);
                }
                loader.rewindBelow(restored.offset());
                segment.transactionIndex().keepBelow(restored.offset());
                corruption = loader.readOn(Long.MAX_VALUE, true, header -> {
                    if (Batches.lastOffset(header) >= restored.offset()) {
                        AbortedTransaction aborted = restored.producers().onAppended(header, segment.modifiedMs());
                        if (aborted != null) {
                            segment.transactionIndex().add(aborted);
                        }
                    }
                    if (Batches.lastOffset(header) >= epochsKnownBelow) {
                        epochs.assign(Batches.leaderEpoch(header), Batches.baseOffset(header));
                    }
                });
            }
            if (corruption != null || nextBase == null) {
                return corruption;
            }
            long gap = nextBase - segment.endOffset();
            if (gap < 0 || (gap > 0 && gap < MIN_DELIBERATE_GAP && nextBase > flushedOffset && !acceptsLoss)) {
                return "the next segment begins at offset " + nextBase;
            }
            segment.indexMaxTimestamp();
            segment.storeIndexes(false);
            segment.close();
        }
        return null;
    }

    /** The base of the segment in which the flushed part ends. All segments before it must be intact. */
    private static long flushedBase(NavigableSet<Long> bases, long flushedOffset) {
        Long base = bases.floor(flushedOffset);
        return base == null ? 0 : base;
    }

    private DamagedLogException damaged(@Nullable String corruption, long endOffset, long flushedOffset) {
        String where = corruption == null
                ? folder + " ends at offset " + endOffset
                : last().path() + " is damaged at byte " + last().sizeBytes() + ", offset " + endOffset + " ("
                        + corruption + ")";
        return new DamagedLogException(
                where + ", but all below offset " + flushedOffset + " had been flushed. Nothing was truncated.",
                "If the partition has another replica, stop the broker and move the folder out of the log directory. "
                        + "To go on without the records from there on, create the file "
                        + folder.resolve(ACCEPT_LOSS) + " and restart.");
    }

    private void truncateTail(String corruption, Uuid topicId, NavigableSet<Long> laterBases) throws IOException {
        Segment last = last();
        LOG.warn(
                "Truncating {} at byte {}, offset {}, and {} later segments: {}.",
                last.path(),
                last.sizeBytes(),
                last.endOffset(),
                laterBases.size(),
                corruption);
        // A torn batch is of no use to anyone, but whole segments of committed records after it may be.
        if (acceptsLoss || (!laterBases.isEmpty() && laterBases.first() < checkpointed.highWatermark())) {
            setAsideTail(topicId, laterBases);
        }
        for (long base : laterBases.descendingSet()) {
            deleteSegment(base);
        }
        FileOps.sync(folder);
        last.truncateFile();
    }

    /** The damaged bytes are not a valid segment, so their file gets another name. */
    private void setAsideTail(Uuid topicId, NavigableSet<Long> laterBases) throws IOException {
        try {
            StrayWriter.write(directory, partition, topicId, stray -> {
                stray.addTail(last().path(), last().sizeBytes(), "cut-" + last().endOffset() + ".bytes");
                for (long base : laterBases) {
                    stray.addWhole(SegmentNames.of(folder, base, SegmentNames.LOG));
                }
            });
        } catch (KafkaStorageException full) {
            throw new DamagedLogException(
                    "Its disk has no room for the bytes that would be truncated.", "Free space, and restart.");
        }
    }

    /** For a log that is empty or ends below its start offset. Starts there, so that no offset is assigned twice. */
    private void startAfresh() throws IOException {
        for (Segment segment : segments) {
            segment.close();
            deleteSegment(segment.baseOffset());
        }
        segments.clear();
        segments.add(Segment.create(folder, checkpointed.startOffset(), "", directory.openFiles()));
        epochs.dropFrom(0);
    }

    private void deleteSegment(long base) throws IOException {
        Files.deleteIfExists(SegmentNames.of(folder, base, SegmentNames.LOG));
        SegmentNames.deleteIndexes(folder, base, "");
    }

    private LogFiles buildLogFiles(Uuid topicId, long recoveryPoint) throws IOException {
        last().setSealed(false);
        var offsets = new CheckpointedOffsets(
                checkpointed.startOffset(), checkpointed.highWatermark(), recoveryPoint, checkpointed.cleanedOffset());
        LogFiles files = new LogFiles(directory, partition, topicId, segments, epochs, snapshots, offsets);
        epochs.dropBelow(segments.get(0).baseOffset());
        if (activeBaseSnapshot != null && activeBaseSnapshot.offset() == last().baseOffset()) {
            files.storeAtNextFlush(activeBaseSnapshot);
        }
        return files;
    }

    private Segment last() {
        return segments.get(segments.size() - 1);
    }
}
