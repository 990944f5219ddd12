package dev.klamm.monitor;

import static java.util.Comparator.comparing;

import dev.klamm.group.rebalance.RepeatedRebalances;
import dev.klamm.monitor.GroupRotation.Figures;
import dev.klamm.monitor.GroupRotation.PartitionLag;
import dev.klamm.monitor.GroupTroubles.Behind;
import dev.klamm.monitor.GroupTroubles.Rebalancing;
import dev.klamm.monitor.GroupTroubles.Waiting;
import dev.klamm.monitor.TopicRanges.KnownRange;
import dev.klamm.ops.OffsetRange;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Judges each group that a sample measures, and remembers only those in trouble. Does no I/O. Not thread-safe. */
final class GroupTroubleTracker {
    static final long IDLE_REPORTED_FOR_MS = 24 * 3_600_000;
    private static final int MAX_GROUPS = 10;
    private static final int MAX_WAITING = 200;
    private static final int MAX_WAITING_PER_GROUP = 20;

    /** A lookup by time may read a disk or the remote tier. */
    private static final int MAX_LOOKUPS_PER_SAMPLE = 1_000;

    private static final long LOOKUP_VALID_MS = 60_000;

    /** {@code behindSinceMs} starts again when expiring records become deleted ones. */
    private record Trouble(
            List<Waiting> waiting,
            @Nullable Rebalancing rebalancing,
            @Nullable Behind behind,
            long behindSinceMs) {
        /** An idle group may be abandoned, so it is reported only for a day. */
        @Nullable
        Behind behindAt(long timeMs) {
            return behind != null && (behind.active() || timeMs - behindSinceMs < IDLE_REPORTED_FOR_MS) ? behind : null;
        }
    }

    private record Lookup(@Nullable ExpiringRecords expiring, long timeMs) {}

    private final Map<String, Trouble> troubles = new HashMap<>();
    private final Map<TopicPartition, Lookup> lookups = new HashMap<>();
    private final Map<TopicPartition, OffsetRange> wanted = new HashMap<>();

    /** {@code before} is the group's previous measurement. */
    void onMeasured(GroupLag group, Figures before, boolean active, LagSeries.Trend trend, long timeMs) {
        List<Waiting> waiting = !active
                ? List.of()
                : group.heldBackSince(timeMs - LagSeries.STEP_MS / 2)
                        .limit(MAX_WAITING_PER_GROUP)
                        .map(id -> new Waiting(group.id(), id.topic(), id.partition()))
                        .toList();
        RepeatedRebalances run = group.rebalances();
        Rebalancing rebalancing = run != null && run.continuesAt(timeMs) ? new Rebalancing(group.id(), run) : null;
        Behind behind = worstTopic(group, before, active, trend == LagSeries.Trend.CATCHING_UP, timeMs);

        Trouble last = troubles.remove(group.id());
        if (!waiting.isEmpty() || rebalancing != null || behind != null) {
            long sinceMs = last != null && isSameKind(last.behind(), behind) ? last.behindSinceMs() : timeMs;
            troubles.put(group.id(), new Trouble(waiting, rebalancing, behind, sinceMs));
        }
    }

    void retain(Predicate<String> groups, Predicate<TopicPartition> partitions) {
        troubles.keySet().removeIf(groups.negate());
        lookups.keySet().removeIf(partitions.negate());
    }

    /** The partitions whose expiring records should be looked up now. Those that were longest ago come first. */
    Map<TopicPartition, OffsetRange> takeWanted() {
        Map<TopicPartition, OffsetRange> taken = wanted.entrySet().stream()
                .sorted(Comparator.comparingLong(
                        entry -> lookupOf(entry.getKey()).timeMs()))
                .limit(MAX_LOOKUPS_PER_SAMPLE)
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
        wanted.clear();
        return taken;
    }

    void onLookedUp(Set<TopicPartition> asked, Map<TopicPartition, ExpiringRecords> found, long timeMs) {
        asked.forEach(partition -> lookups.put(partition, new Lookup(found.get(partition), timeMs)));
    }

    /** With no transactions, which the partitions' leaders find. */
    GroupTroubles worst(long timeMs) {
        return new GroupTroubles(
                List.of(),
                troubles.values().stream()
                        .flatMap(trouble -> trouble.waiting().stream())
                        .limit(MAX_WAITING)
                        .toList(),
                first(Trouble::rebalancing, comparing(each -> -each.run().count())),
                first(trouble -> trouble.behindAt(timeMs), Behind.WORST_FIRST));
    }

    private <T> List<T> first(Function<Trouble, @Nullable T> part, Comparator<T> order) {
        return troubles.values().stream()
                .flatMap(trouble -> Stream.ofNullable(part.apply(trouble)))
                .sorted(order)
                .limit(MAX_GROUPS)
                .toList();
    }

    private @Nullable Behind worstTopic(
            GroupLag group, Figures before, boolean active, boolean catchesUp, long timeMs) {
        Map<String, Behind> deleted = new HashMap<>();
        Map<String, Behind> expiring = new HashMap<>();
        for (PartitionLag earlier : before.partitions()) {
            var id = new TopicPartition(earlier.topic(), earlier.partition());
            Long offset = group.offsetOf(id);
            KnownRange known = group.rangeOf(id);
            if (offset == null || known == null || !isLosingGround(earlier, offset, known.range())) {
                continue;
            }
            // The offset of a group that reads on is older than the range, so it only seems to be deleted.
            long start = offset.equals(earlier.offset()) ? known.range().start() : offset;
            ExpiringRecords soon = offset < start || catchesUp ? null : expiringFrom(id, offset, known.range(), timeMs);
            long safe = soon == null ? start : soon.endOffset();
            if (offset < safe) {
                var behind = new Behind(
                        group.id(),
                        active && group.mayRead(id),
                        id.topic(),
                        id.partition(),
                        offset,
                        safe,
                        1,
                        safe - offset,
                        soon,
                        group.hasMembers(),
                        group.isShareGroup());
                (soon == null ? deleted : expiring).merge(id.topic(), behind, GroupTroubleTracker::sum);
            }
        }
        return (deleted.isEmpty() ? expiring : deleted)
                .values().stream().max(comparing(Behind::records)).orElse(null);
    }

    /**
     * Whether the group stands still, or is in the older half of the log and gains nothing. A lag of one may be only a
     * transaction's marker, which a consumer that commits after each record never passes.
     */
    private static boolean isLosingGround(PartitionLag earlier, long offset, OffsetRange range) {
        long lag = range.lagOf(offset);
        boolean fallsBehind = offset > earlier.offset() && lag >= earlier.lag() && lag >= offset - range.start();
        return earlier.lag() > 1 && lag > 1 && (offset == earlier.offset() || fallsBehind);
    }

    /** From the last lookup. One that puts a group at risk is repeated at once, so that a longer retention shows. */
    private @Nullable ExpiringRecords expiringFrom(TopicPartition id, long offset, OffsetRange range, long timeMs) {
        Lookup last = lookupOf(id);
        boolean atRisk = last.expiring() != null && offset < last.expiring().endOffset();
        if (atRisk || timeMs - last.timeMs() >= LOOKUP_VALID_MS) {
            wanted.put(id, range);
        }
        return atRisk ? last.expiring() : null;
    }

    private Lookup lookupOf(TopicPartition id) {
        return Objects.requireNonNullElse(lookups.get(id), new Lookup(null, 0));
    }

    private static Behind sum(Behind one, Behind other) {
        Behind worse = one.safeOffset() - one.offset() >= other.safeOffset() - other.offset() ? one : other;
        return new Behind(
                worse.group(),
                worse.active(),
                worse.topic(),
                worse.partition(),
                worse.offset(),
                worse.safeOffset(),
                one.partitions() + other.partitions(),
                one.records() + other.records(),
                worse.expiring(),
                worse.hasMembers(),
                worse.isShareGroup());
    }

    private static boolean isSameKind(@Nullable Behind one, @Nullable Behind other) {
        return one != null && other != null && (one.expiring() == null) == (other.expiring() == null);
    }
}
