package dev.klamm.log.producer;

import static java.util.Objects.requireNonNullElse;

import dev.klamm.log.io.FileOps;
import dev.klamm.log.producer.ProducerStateManager.BatchMetadata;
import dev.klamm.log.producer.ProducerStateManager.ProducerEntry;
import dev.klamm.log.segment.AppendTimes;
import dev.klamm.log.segment.SegmentNames;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.LongPredicate;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The snapshot files of one log, each with the producers as they were at the offset in its name. One is written only
 * once the log and its indexes are on disk up to that offset, so recovery can begin at it. Used under the flush lock.
 *
 * <p>The format is Kafka's: the version 1, a CRC-32C of the rest, a count, and entries. Kafka writes one entry for each
 * producer. We write one for each recent batch, oldest first, so that any request in flight can be retried across a
 * restart. Kafka keeps a producer's last entry, and so gets the same state as from a snapshot of its own.
 */
public final class ProducerSnapshots {
    public record Snapshot(long offset, ByteBuffer content) {}

    public record Restored(long offset, ProducerStateManager producers) {}

    private static final Logger LOG = LoggerFactory.getLogger(ProducerSnapshots.class);
    private static final short VERSION = 1;
    private static final int CRC_AT = 2;
    private static final int COUNT_AT = 6;
    private static final int HEADER_BYTES = 10;
    private static final int ENTRY_BYTES = 46;

    private final Path folder;
    private final NavigableSet<Long> offsets = new TreeSet<>();

    public ProducerSnapshots(Path folder) {
        this.folder = folder;
    }

    /** Touches no file. */
    public static Snapshot capture(ProducerStateManager producers, long offset) {
        int count = 0;
        for (ProducerEntry producer : producers.all()) {
            count += Math.max(1, producer.recent().size());
        }
        ByteBuffer content = ByteBuffer.allocate(HEADER_BYTES + count * ENTRY_BYTES);
        content.putShort(VERSION).putInt(0).putInt(count);
        for (ProducerEntry producer : producers.all()) {
            if (producer.recent().isEmpty()) {
                put(content, producer, new BatchMetadata(-1, -1, 0, producer.lastWrittenMs()));
            }
            for (BatchMetadata batch : producer.recent()) {
                put(content, producer, batch);
            }
        }
        return new Snapshot(offset, content.putInt(CRC_AT, crc(content.array())).flip());
    }

    /** Registers a snapshot file that recovery has found. */
    public void found(long offset) {
        offsets.add(offset);
    }

    /** The offset of the newest snapshot, or 0. */
    public long newestOffset() {
        return offsets.isEmpty() ? 0 : offsets.last();
    }

    public void store(Snapshot snapshot) throws IOException {
        FileOps.replace(path(snapshot.offset()), snapshot.content());
        offsets.add(snapshot.offset());
    }

    /** The newest valid snapshot between the two offsets, or else an empty state at the first offset. */
    public Restored restore(long firstOffset, long lastOffset) throws IOException {
        for (long offset : List.copyOf(offsets.headSet(lastOffset, true).descendingSet())) {
            if (offset < firstOffset) {
                break;
            }
            ProducerStateManager producers = read(offset);
            if (producers != null) {
                return new Restored(offset, producers);
            }
            LOG.warn("{} is garbled or gone. The producers' state is rebuilt from the log.", path(offset));
            deleteIf(garbled -> garbled == offset);
        }
        return new Restored(firstOffset, new ProducerStateManager(0));
    }

    /** Returns whether any was deleted. */
    public boolean deleteIf(LongPredicate test) throws IOException {
        boolean any = false;
        for (long offset : List.copyOf(offsets)) {
            if (test.test(offset)) {
                Files.deleteIfExists(path(offset));
                any |= offsets.remove(offset);
            }
        }
        return any;
    }

    private @Nullable ProducerStateManager read(long offset) throws IOException {
        Path file = path(offset);
        ByteBuffer content = ByteBuffer.wrap(requireNonNullElse(FileOps.readIfPresent(file), new byte[0]));
        if (content.remaining() < HEADER_BYTES
                || content.getShort() != VERSION
                || content.getInt() != crc(content.array())
                || (long) content.getInt() * ENTRY_BYTES != content.remaining()) {
            return null;
        }

        if (!content.hasRemaining()) {
            return new ProducerStateManager(0);
        }
        long modifiedMs = Files.getLastModifiedTime(file).toMillis();
        long wallClockMs = System.currentTimeMillis();
        ProducerStateManager producers = new ProducerStateManager(offset);
        while (content.hasRemaining()) {
            long id = content.getLong();
            short epoch = content.getShort();
            // Kafka stores the records' timestamp here, which may lie in the future.
            BatchMetadata batch = new BatchMetadata(
                    content.getInt(),
                    content.getLong(),
                    content.getInt(),
                    AppendTimes.limitedByFile(content.getLong(), modifiedMs, wallClockMs));
            int coordinatorEpoch = content.getInt();
            long transactionOffset = content.getLong();
            producers.restore(id, epoch, batch, coordinatorEpoch, transactionOffset, modifiedMs);
        }
        return producers;
    }

    private static void put(ByteBuffer content, ProducerEntry producer, BatchMetadata batch) {
        content.putLong(producer.id())
                .putShort(producer.epoch())
                .putInt(batch.lastSequence())
                .putLong(batch.lastOffset())
                .putInt(batch.offsetDelta())
                .putLong(batch.writtenMs())
                .putInt(producer.coordinatorEpoch())
                .putLong(producer.transactionOffset());
    }

    private static int crc(byte[] content) {
        CRC32C crc = new CRC32C();
        crc.update(content, COUNT_AT, content.length - COUNT_AT);
        return (int) crc.getValue();
    }

    private Path path(long offset) {
        return SegmentNames.of(folder, offset, SegmentNames.SNAPSHOT);
    }
}
