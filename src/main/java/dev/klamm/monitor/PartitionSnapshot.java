package dev.klamm.monitor;

import dev.klamm.metadata.PartitionInfo;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One partition in a {@link ClusterSnapshot}. */
public record PartitionSnapshot(ClusterSnapshot snapshot, String topic, PartitionInfo info) {
    /** In order of increasing severity. */
    public enum State {
        HEALTHY,
        UNDER_REPLICATED,
        UNDER_MIN_ISR,
        OFFLINE
    }

    /** As in Kafka, a partition below its minimum may be under-replicated too, and an offline one is neither. */
    public boolean is(State state) {
        boolean led = !snapshot.isGone(info.leader());
        return switch (state) {
            case OFFLINE -> !led;
            case UNDER_MIN_ISR -> led && info.isr().size() < Objects.requireNonNullElse(minInSync(), 0);
            case UNDER_REPLICATED -> led && info.isr().size() < info.replicas().size() - adding().size();
            case HEALTHY -> state() == State.HEALTHY;
        };
    }

    public State state() {
        return Stream.of(State.OFFLINE, State.UNDER_MIN_ISR, State.UNDER_REPLICATED)
                .filter(this::is)
                .findFirst()
                .orElse(State.HEALTHY);
    }

    /**
     * The replicas that a reassignment is still adding, which Kafka does not count as missing. The leader reports the
     * others, so that a report from just before a move gives the right answer too.
     */
    public List<Integer> adding() {
        if (info.isr().size() == info.replicas().size()) {
            return List.of();
        }
        return Stream.concat(Stream.of(info.leader()), info.replicas().stream())
                .filter(snapshot.reports()::isFresh)
                .flatMap(id ->
                        Stream.ofNullable(ClusterSnapshot.ifKnown(replica(id), BrokerReport.Replica::established)))
                .findFirst()
                .map(established -> info.replicas().stream()
                        .filter(id -> !established.contains(id))
                        .toList())
                .orElse(List.of());
    }

    public boolean isStale() {
        return !snapshot.reports().isFresh(info.leader()) || replica(info.leader()) == null;
    }

    /**
     * Whether the fresh reports show how far the partition reaches. Otherwise a replica that does not answer may hold
     * any number of records beyond its last report, so no other can be said to be level with it.
     */
    public boolean isEndKnown() {
        Predicate<Integer> reported = id -> snapshot.reports().isFresh(id) && replica(id) != null;
        return info.replicas().stream().allMatch(reported)
                || (!is(State.OFFLINE) && info.isr().stream().anyMatch(reported));
    }

    /** Whether the replica is on a broker that runs, and on a disk that works. */
    public boolean isRunning(int brokerId) {
        return !snapshot.isGone(brokerId) && !info.offlineReplicas().contains(brokerId);
    }

    public BrokerReport.@Nullable Replica replica(int brokerId) {
        BrokerReport report = snapshot.reports().of(brokerId);
        return report == null ? null : report.replica(topic, info.index());
    }

    public Stream<BrokerReport.Replica> replicas() {
        return info.replicas().stream().map(this::replica).filter(Objects::nonNull);
    }

    /** The leader's replica if its report is fresh, or else the replica with the highest high watermark. */
    public BrokerReport.@Nullable Replica best() {
        return isStale()
                ? replicas()
                        .max(Comparator.comparingLong(BrokerReport.Replica::committed))
                        .orElse(null)
                : replica(info.leader());
    }

    public @Nullable Long records() {
        BrokerReport.Replica best = best();
        return best == null ? null : best.committed() - best.start();
    }

    /** The effective {@code min.insync.replicas}, which a leader caps at the number of replicas. */
    public @Nullable Integer minInSync() {
        Integer known = null;
        for (int brokerId : info.replicas()) {
            BrokerReport report = snapshot.reports().of(brokerId);
            BrokerReport.TopicReplicas held =
                    report == null ? null : report.replicas().get(topic);
            if (held != null && (known == null || snapshot.reports().isFresh(brokerId))) {
                known = Math.min(held.minInSyncOf(info.index()), info.replicas().size());
                if (brokerId == info.leader() && !isStale()) {
                    break;
                }
            }
        }
        return known;
    }

    public static int count(List<PartitionSnapshot> partitions, State state) {
        return (int)
                partitions.stream().filter(partition -> partition.is(state)).count();
    }
}
