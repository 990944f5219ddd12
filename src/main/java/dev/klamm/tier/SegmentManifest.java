package dev.klamm.tier;

import dev.klamm.config.TopicConfig;
import dev.klamm.log.segment.AppendTimes;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;

/** A partition's remote segments, oldest first. None overlaps another. Stored as a version, a count and the entries. */
record SegmentManifest(List<RemoteSegment> segments) {
    static final SegmentManifest EMPTY = new SegmentManifest(List.of());
    static final short VERSION = 1;

    /** The buffer's position is after the version. */
    static SegmentManifest read(ByteBuffer in) {
        return new SegmentManifest(readList(in, () -> RemoteSegment.read(in)));
    }

    /** Reads a count, and then that many entries. */
    static <T> List<T> readList(ByteBuffer in, Supplier<T> entry) {
        return IntStream.range(0, in.getInt()).mapToObj(index -> entry.get()).toList();
    }

    byte[] toBytes() {
        ByteBuffer out = ByteBuffer.allocate(Short.BYTES + Integer.BYTES + segments.size() * RemoteSegment.ENTRY_BYTES);
        out.putShort(VERSION).putInt(segments.size());
        segments.forEach(segment -> segment.write(out));
        return out.array();
    }

    SegmentManifest with(RemoteSegment next) {
        List<RemoteSegment> longer = new ArrayList<>(segments);
        longer.add(next);
        return new SegmentManifest(longer);
    }

    /** The segments that reach past the offset. */
    SegmentManifest from(long offset) {
        return new SegmentManifest(
                segments.subList(firstPast(segments, RemoteSegment::endOffset, offset), segments.size()));
    }

    /** Resets to the present any {@code newestMs} far in the future, as release 0.1 stored, so that it can expire. */
    SegmentManifest withoutFutureTimes(long wallClockMs) {
        return new SegmentManifest(segments.stream()
                .map(segment -> segment.newestMs() == segment.maxTimestamp()
                                && segment.newestMs() > wallClockMs + AppendTimes.PLAUSIBLE_SKEW_MS
                        ? segment.withNewestMs(wallClockMs)
                        : segment)
                .toList());
    }

    long sizeBytes() {
        return segments.stream().mapToLong(RemoteSegment::sizeBytes).sum();
    }

    /** The offset below which retention deletes everything, given the partition's bytes after these segments. */
    long keepFrom(TopicConfig config, long laterBytes, long wallClockMs) {
        if (!config.deletes()) {
            return 0; // The topic follows the broker's default policy, which was changed.
        }
        long keepFrom = 0;
        long sizeBytes = sizeBytes() + laterBytes;
        for (RemoteSegment segment : segments) {
            sizeBytes -= segment.sizeBytes();
            boolean tooOld =
                    config.retentionMs() >= 0 && wallClockMs - segment.agesFromMs(wallClockMs) > config.retentionMs();
            if (!tooOld && (config.retentionBytes() < 0 || sizeBytes < config.retentionBytes())) {
                break;
            }
            keepFrom = segment.endOffset();
        }
        return keepFrom;
    }

    /** The index of the first item whose key is above the bound, or the list's size. The keys must ascend. */
    static <T> int firstPast(List<T> items, ToLongFunction<T> key, long bound) {
        int low = 0;
        for (int high = items.size(); low < high; ) {
            int middle = (low + high) >>> 1;
            if (key.applyAsLong(items.get(middle)) <= bound) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }
}
