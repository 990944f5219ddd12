package dev.klamm.dashboard.resources;

import dev.klamm.dashboard.live.BrokerReport;
import dev.klamm.metadata.PartitionInfo;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One partition in a {@link Picture}. */
record PartitionFacts(Picture picture, String topic, PartitionInfo info) {
    /** The best first. */
    enum State {
        HEALTHY,
        UNDER_REPLICATED,
        UNDER_MIN_ISR,
        OFFLINE
    }

    /** As in Kafka, a partition below its minimum may be under-replicated too, and an offline one is neither. */
    boolean is(State state) {
        boolean led = !picture.isGone(info.leader());
        return switch (state) {
            case OFFLINE -> !led;
            case UNDER_MIN_ISR -> led && info.isr().size() < Objects.requireNonNullElse(minInSync(), 0);
            case UNDER_REPLICATED -> led && info.isr().size() < info.replicas().size();
            case HEALTHY -> state() == State.HEALTHY;
        };
    }

    State state() {
        return Stream.of(State.OFFLINE, State.UNDER_MIN_ISR, State.UNDER_REPLICATED)
                .filter(this::is)
                .findFirst()
                .orElse(State.HEALTHY);
    }

    boolean isStale() {
        return !picture.reports().isFresh(info.leader()) || replica(info.leader()) == null;
    }

    BrokerReport.@Nullable Replica replica(int brokerId) {
        BrokerReport report = picture.reports().of(brokerId);
        return report == null ? null : report.replica(topic, info.index());
    }

    Stream<BrokerReport.Replica> replicas() {
        return info.replicas().stream().map(this::replica).filter(Objects::nonNull);
    }

    /** The leader's word, or failing that, the furthest that any replica has got. */
    BrokerReport.@Nullable Replica best() {
        return isStale()
                ? replicas()
                        .max(Comparator.comparingLong(BrokerReport.Replica::committed))
                        .orElse(null)
                : replica(info.leader());
    }

    @Nullable
    Long records() {
        BrokerReport.Replica best = best();
        return best == null ? null : best.committed() - best.start();
    }

    /** As a leader applies it: never more than there are replicas. */
    @Nullable
    Integer minInSync() {
        Integer known = null;
        for (int brokerId : info.replicas()) {
            BrokerReport report = picture.reports().of(brokerId);
            BrokerReport.TopicReplicas held =
                    report == null ? null : report.replicas().get(topic);
            if (held != null && (known == null || picture.reports().isFresh(brokerId))) {
                known = Math.min(held.minInSyncOf(info.index()), info.replicas().size());
                if (brokerId == info.leader() && !isStale()) {
                    break;
                }
            }
        }
        return known;
    }

    static int count(List<PartitionFacts> partitions, State state) {
        return (int)
                partitions.stream().filter(partition -> partition.is(state)).count();
    }
}
