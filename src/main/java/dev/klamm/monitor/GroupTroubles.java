package dev.klamm.monitor;

import dev.klamm.group.rebalance.RepeatedRebalances;
import dev.klamm.ops.OpenTransaction;
import dev.klamm.protocol.ShareProgress;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The worst that one broker's last sample found among the groups that it coordinates and the partitions that it leads.
 * Each list is short, however many of those there are. Brokers of earlier releases send no {@code shares} or {@code notReady}.
 */
public record GroupTroubles(
        List<Transaction> transactions,
        List<Waiting> waiting,
        List<Rebalancing> rebalancing,
        List<Behind> behind,
        @Nullable List<ShareTrouble> shares,
        @Nullable List<NotReady> notReady) {
    public GroupTroubles(
            List<Transaction> transactions, List<Waiting> waiting, List<Rebalancing> rebalancing, List<Behind> behind) {
        this(transactions, waiting, rebalancing, behind, null, null);
    }

    GroupTroubles with(List<Transaction> found) {
        return new GroupTroubles(found, waiting, rebalancing, behind, shares, notReady);
    }

    GroupTroubles with(List<ShareTrouble> ofShareGroups, List<NotReady> ofStreamsGroups) {
        return new GroupTroubles(transactions, waiting, rebalancing, behind, ofShareGroups, ofStreamsGroups);
    }

    /**
     * A share partition that is held up, or has lost records.
     *
     * @param records those that wait, or those that are lost
     * @param partitions how many of the group's partitions have this kind of trouble
     */
    public record ShareTrouble(
            Kind kind,
            String group,
            String topic,
            int partition,
            long startOffset,
            long records,
            int partitions,
            @Nullable String reason) {
        public enum Kind {
            STATE_MISSING,
            STATE_UNAVAILABLE,
            DEAD_LETTERS_FAILING,
            WINDOW_FULL,
            DELETED,
            EXHAUSTED;

            boolean isLoss() {
                return this == DELETED || this == EXHAUSTED;
            }
        }

        static ShareTrouble of(
                Kind kind, String group, ShareProgress.Partition in, long records, @Nullable String reason) {
            return new ShareTrouble(
                    kind, group, in.topic(), in.index(), in.state().startOffset(), records, 1, reason);
        }

        ShareTrouble among(int count) {
            return new ShareTrouble(kind, group, topic, partition, startOffset, records, count, reason);
        }
    }

    /** A Streams group whose topology cannot run. */
    public record NotReady(String group, String reason) {}

    /**
     * The oldest open transaction of a partition, which has outlasted a sample.
     *
     * @param records from its start to the high watermark
     * @param openMs a lower bound, where its coordinator does not know
     * @param idleMs since its last write to this partition
     * @param timeoutMs null unless it is open
     */
    public record Transaction(
            String topic,
            int partition,
            long startOffset,
            long records,
            long producerId,
            @Nullable String transactionalId,
            OpenTransaction.State state,
            long openMs,
            long idleMs,
            @Nullable Long timeoutMs) {}

    /** An active group that has not passed the last stable offset of a partition, which has outlasted a sample. */
    public record Waiting(String group, String topic, int partition) {}

    public record Rebalancing(String group, RepeatedRebalances run) {}

    /**
     * A group that does not catch up, with records of a topic that are deleted or soon will be.
     *
     * @param active whether it has members or recent commits, and has not left the topic
     * @param partition the one with the most such records, to which {@code offset} and {@code safeOffset} belong
     * @param safeOffset the log start offset if they are deleted, and otherwise the end of the expiring records
     * @param records in all of the topic's {@code partitions} that have any
     * @param expiring null if they are deleted
     * @param hasMembers null from a broker that does not report it, as is {@code isShareGroup}
     */
    public record Behind(
            String group,
            boolean active,
            String topic,
            int partition,
            long offset,
            long safeOffset,
            int partitions,
            long records,
            @Nullable ExpiringRecords expiring,
            @Nullable Boolean hasMembers,
            @Nullable Boolean isShareGroup) {
        public static final Comparator<Behind> WORST_FIRST = Comparator.comparing((Behind each) -> !each.active())
                .thenComparing(each -> each.expiring() != null)
                .thenComparingLong(each -> -each.records())
                .thenComparing(Behind::group);
    }
}
