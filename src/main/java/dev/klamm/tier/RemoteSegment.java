package dev.klamm.tier;

import dev.klamm.log.segment.AppendTimes;
import java.nio.ByteBuffer;

/**
 * One uploaded segment, as a manifest lists it.
 *
 * @param newestMs the time of its newest record, as the uploading leader capped it by its own clock
 */
record RemoteSegment(
        ObjectName name,
        long endOffset,
        long maxTimestamp,
        long newestMs,
        int lastEpoch,
        int sizeBytes,
        int indexBytes,
        int indexCrc,
        int snapshotBytes,
        int snapshotCrc) {
    static final int ENTRY_BYTES = 6 * Long.BYTES + 6 * Integer.BYTES;

    static RemoteSegment read(ByteBuffer in) {
        return new RemoteSegment(
                new ObjectName(in.getLong(), in.getLong(), in.getLong()),
                in.getLong(),
                in.getLong(),
                in.getLong(),
                in.getInt(),
                in.getInt(),
                in.getInt(),
                in.getInt(),
                in.getInt(),
                in.getInt());
    }

    void write(ByteBuffer out) {
        out.putLong(name.offset()).putLong(name.term()).putLong(name.random());
        out.putLong(endOffset).putLong(maxTimestamp).putLong(newestMs);
        out.putInt(lastEpoch).putInt(sizeBytes);
        out.putInt(indexBytes).putInt(indexCrc).putInt(snapshotBytes).putInt(snapshotCrc);
    }

    /** The time from which the segment's age counts. The uploading leader's clock may have been far behind. */
    long agesFromMs(long wallClockMs) {
        return maxTimestamp < 0 ? newestMs : AppendTimes.limitedByFile(maxTimestamp, newestMs, wallClockMs);
    }

    RemoteSegment withNewestMs(long timeMs) {
        return new RemoteSegment(
                name,
                endOffset,
                maxTimestamp,
                timeMs,
                lastEpoch,
                sizeBytes,
                indexBytes,
                indexCrc,
                snapshotBytes,
                snapshotCrc);
    }

    ChecksummedRange index(String folder) {
        return new ChecksummedRange(name.key(folder, ObjectName.INDEX), 0, indexBytes, indexCrc);
    }

    ChecksummedRange snapshot(String folder) {
        return new ChecksummedRange(name.key(folder, ObjectName.SNAPSHOT), 0, snapshotBytes, snapshotCrc);
    }
}
