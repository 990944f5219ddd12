package dev.klamm.restore;

import dev.klamm.backup.CopyStamp;
import dev.klamm.log.dir.MetadataCounterFiles.Bounds;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one broker tells the others of its disks and its {@link RestoreOrder}. It holds no credential.
 *
 * @param counter the bounds of its metadata counter
 * @param counterChangedMs the time of day at which it last saw the metadata change
 * @param copies its newest copy, if it has one
 * @param knownBrokers those that this copy knows
 * @param logPages how many znodes hold the list of its logs
 */
record DiskReport(
        int brokerId,
        @Nullable String clusterId,
        List<Integer> namedBrokers,
        boolean trustsRetention,
        Bounds counter,
        long counterChangedMs,
        long highestProducerId,
        List<CopySource> copies,
        List<Integer> knownBrokers,
        int logPages) {

    /** Whether every one of its directories has seen changes that the copy lacks, so none is empty or older. */
    boolean isAheadOf(CopyStamp stamp) {
        return counter.proposed() > stamp.counterOf(brokerId);
    }
}
