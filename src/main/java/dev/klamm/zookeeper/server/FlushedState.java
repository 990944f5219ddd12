package dev.klamm.zookeeper.server;

import static org.apache.zookeeper.server.util.ZxidUtils.getCounterFromZxid;
import static org.apache.zookeeper.server.util.ZxidUtils.getEpochFromZxid;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import java.util.zip.CRC32C;

/**
 * What a server has vouched for, kept apart from the files that hold it. ZooKeeper reads a log that is cut, zeroed or
 * missing as a shorter history, and its epoch files have no checksum. A member would vote with either.
 *
 * <p>The stored form is one sector: a CRC-32C of the rest, the first three components, the number of zxids, and those.
 *
 * @param copiedZxid the zxid of the last snapshot with a leader's data that the logs before it lack
 * @param lastZxids for each of the latest epochs, the last transaction that was flushed to the log since, in order
 */
record FlushedState(long acceptedEpoch, long currentEpoch, long copiedZxid, List<Long> lastZxids) {
    static final long UNKNOWN_EPOCH = -1;
    /** Demands nothing. It stands for a file that is missing or damaged, since the data itself may well be whole. */
    static final FlushedState UNKNOWN = new FlushedState(UNKNOWN_EPOCH, UNKNOWN_EPOCH, 0, List.of());

    private static final int SIZE_BYTES = 512;
    private static final int MAX_EPOCHS = 60;

    static Optional<FlushedState> parse(byte[] bytes) {
        ByteBuffer fields = ByteBuffer.wrap(bytes);
        if (bytes.length != SIZE_BYTES || fields.getInt() != checksumOf(bytes)) {
            return Optional.empty();
        }
        return Optional.of(new FlushedState(
                fields.getLong(),
                fields.getLong(),
                fields.getLong(),
                Stream.generate(fields::getLong).limit(fields.getInt()).toList()));
    }

    byte[] toBytes() {
        ByteBuffer fields = ByteBuffer.allocate(SIZE_BYTES).position(Integer.BYTES);
        fields.putLong(acceptedEpoch).putLong(currentEpoch).putLong(copiedZxid).putInt(lastZxids.size());
        lastZxids.forEach(fields::putLong);
        return fields.putInt(0, checksumOf(fields.array())).array();
    }

    FlushedState withEpochs(long accepted, long current) {
        return new FlushedState(accepted, current, copiedZxid, lastZxids);
    }

    FlushedState withCopied(long snapshotZxid) {
        return new FlushedState(acceptedEpoch, currentEpoch, snapshotZxid, List.of());
    }

    FlushedState withLogged(long zxid) {
        if (lastZxids.stream().anyMatch(last -> last >= zxid)) {
            return this;
        }
        List<Long> zxids = new ArrayList<>(lastZxids);
        zxids.removeIf(last -> getEpochFromZxid(last) == getEpochFromZxid(zxid));
        zxids.add(zxid);
        return withLastZxids(zxids.stream().skip(Math.max(0, zxids.size() - MAX_EPOCHS)));
    }

    FlushedState truncatedTo(long zxid) {
        return withLastZxids(lastZxids.stream()
                .filter(last -> getEpochFromZxid(last) <= getEpochFromZxid(zxid))
                .map(last -> Math.min(last, zxid))
                .filter(last -> getCounterFromZxid(last) > 0)); // The start of an epoch is in no log.
    }

    private FlushedState withLastZxids(Stream<Long> zxids) {
        return new FlushedState(acceptedEpoch, currentEpoch, copiedZxid, zxids.toList());
    }

    private static int checksumOf(byte[] bytes) {
        var checksum = new CRC32C();
        checksum.update(bytes, Integer.BYTES, bytes.length - Integer.BYTES);
        return (int) checksum.getValue();
    }
}
