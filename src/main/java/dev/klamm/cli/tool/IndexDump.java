package dev.klamm.cli.tool;

import dev.klamm.log.segment.AbortedTransaction;
import dev.klamm.log.segment.IndexFile;
import dev.klamm.log.segment.SegmentNames;
import dev.klamm.log.segment.TransactionIndex;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** Prints the entries of one of a segment's indexes. */
final class IndexDump {
    private record OffsetEntry(long offset, int position) {}

    private record TimeEntry(long timestamp, long offset) {}

    private final DumpOutput output;
    private final String suffix;
    private final long baseOffset;
    private long lastKey = Long.MIN_VALUE;

    /** @param suffix one of {@link SegmentNames#INDEXES} */
    IndexDump(DumpOutput output, String suffix, long baseOffset) {
        this.output = output;
        this.suffix = suffix;
        this.baseOffset = baseOffset;
    }

    void print(InputStream file) throws IOException {
        int entryBytes = switch (suffix) {
            case SegmentNames.OFFSET_INDEX -> IndexFile.OFFSET_ENTRY_BYTES;
            case SegmentNames.TIME_INDEX -> IndexFile.TIME_ENTRY_BYTES;
            default -> TransactionIndex.ENTRY_BYTES;
        };
        var zeros = new byte[entryBytes];
        long position = 0;
        long zeroBytes = 0;
        byte[] entry = file.readNBytes(entryBytes);
        for (; entry.length == entryBytes; position += entryBytes, entry = file.readNBytes(entryBytes)) {
            if (Arrays.equals(entry, zeros)) {
                zeroBytes += entryBytes;
                continue;
            }
            // An index may begin with an entry that is all zeros: relative offset 0, at position 0 or time 0.
            if (zeroBytes > 0 && position > entryBytes) {
                output.damage(position - zeroBytes, zeroBytes, "there are zeros between the entries");
            }
            zeroBytes = 0;
            if (!printEntry(ByteBuffer.wrap(entry))) {
                output.damage(position, entryBytes, "the entry there is out of order");
            }
        }
        if (zeroBytes > 0) {
            output.unused(position - zeroBytes, zeroBytes); // Kafka preallocates the indexes of an active segment.
        }
        if (entry.length > 0) {
            output.damage(position, entry.length, "the file ends inside the entry there");
        }
    }

    /** Returns whether the entry can follow the last one. */
    private boolean printEntry(ByteBuffer bytes) {
        switch (suffix) {
            case SegmentNames.OFFSET_INDEX -> {
                var entry = new OffsetEntry(baseOffset + bytes.getInt(), bytes.getInt());
                output.line("entry", entry);
                return rises(entry.offset) && entry.offset >= baseOffset && entry.position >= 0;
            }
            case SegmentNames.TIME_INDEX -> {
                var entry = new TimeEntry(bytes.getLong(), baseOffset + bytes.getInt());
                output.line("entry", entry);
                return rises(entry.timestamp) && entry.offset >= baseOffset;
            }
            default -> {
                AbortedTransaction entry = TransactionIndex.next(bytes);
                output.line("aborted", entry);
                return rises(entry.lastOffset()) && TransactionIndex.isPlausible(entry);
            }
        }
    }

    private boolean rises(long key) {
        boolean rises = key > lastKey;
        lastKey = key;
        return rises;
    }
}
