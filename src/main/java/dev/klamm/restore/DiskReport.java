package dev.klamm.restore;

import dev.klamm.backup.CopyStamp;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one broker tells the others of its disks and its {@link RestoreOrder}. It holds no credential.
 *
 * @param copies see {@link CopySource#latestOf}
 * @param knownBrokers those that these copies know, and the members of its embedded ZooKeeper
 * @param logPages how many znodes hold the list of its logs
 */
record DiskReport(
        int brokerId,
        @Nullable String clusterId,
        List<Integer> namedBrokers,
        boolean trustsRetention,
        DiskActivity activity,
        long highestProducerId,
        List<CopySource> copies,
        List<Integer> knownBrokers,
        int logPages) {

    /** Whether every one of its directories has seen changes that the copy lacks, so none is empty or older. */
    boolean isAheadOf(CopyStamp stamp) {
        return activity.counter().proposed() > stamp.counterOf(brokerId);
    }

    /** Whether its disks still show anything of the changes that it has seen. */
    boolean hasHistory() {
        return !copies.isEmpty() || activity.counter().confirmed() > 0;
    }
}
