package dev.klamm.monitor;

import dev.klamm.group.GroupSnapshot;
import dev.klamm.group.common.CommittedOffset;
import dev.klamm.group.common.GroupDescription;
import dev.klamm.group.rebalance.RepeatedRebalances;
import dev.klamm.monitor.GroupReport.TopicLag;
import dev.klamm.monitor.ShareProgressCache.Reading;
import dev.klamm.monitor.TopicRanges.KnownRange;
import dev.klamm.ops.OffsetProblems;
import dev.klamm.ops.OpenTransaction;
import dev.klamm.ops.PartitionLists;
import dev.klamm.protocol.ShareProgress;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * One group's lag at one moment, from its committed offsets and the partitions' offset ranges. A group reads all
 * partitions of each topic in which it has an offset or an assignment. Only {@link #positions} visits the others, since
 * many groups may each have one offset in a topic of thousands of partitions.
 */
final class GroupLag {
    private final GroupDescription group;
    private final Map<TopicPartition, CommittedOffset> offsets;
    private final @Nullable RepeatedRebalances rebalances;
    private final Map<String, TopicRanges> ranges;
    private final Map<TopicPartition, GroupDescription.MemberDescription> owners = new HashMap<>();

    /** Those with an offset or an owner. */
    private final NavigableSet<TopicPartition> partitions = new TreeSet<>(PartitionLists.BY_NAME);

    private final List<TopicLag> topics;

    /** Null unless it is a share group, whose start offsets stand in for committed ones. */
    private final @Nullable Reading reading;

    private final Map<TopicPartition, ShareProgress.Partition> shared = new HashMap<>();
    private final @Nullable String obstacle;

    GroupLag(GroupSnapshot snapshot, Map<String, TopicRanges> ranges, @Nullable Reading reading) {
        this.group = snapshot.description();
        this.reading = reading;
        this.obstacle = snapshot.obstacle();
        partitions.addAll(sharedIn(snapshot));
        if (reading != null) {
            reading.partitions().stream()
                    .filter(each -> partitions.contains(each.id()))
                    .forEach(each -> shared.put(each.id(), each));
        }
        this.offsets = snapshot.offsets();
        this.rebalances = snapshot.rebalances();
        this.ranges = ranges;
        group.members()
                .forEach(member -> group.partitionsOf(member).forEach(partition -> owners.put(partition, member)));
        partitions.addAll(offsets.keySet());
        partitions.addAll(owners.keySet());
        this.topics = PartitionLists.byTopic(partitions, id -> id, (topic, ids) -> {
            OffsetProblems problems = problemsIn(topic, ids);
            return new TopicLag(
                    topic, lagIn(ids), problems.equals(OffsetProblems.NONE) ? null : problems, shareFiguresIn(ids));
        });
    }

    /** The topics whose ranges are missing, or so old that the group has passed their end since. */
    static Stream<String> topicsToLookUp(GroupSnapshot snapshot, Map<String, TopicRanges> ranges) {
        GroupDescription group = snapshot.description();
        Stream<String> assigned = Stream.concat(
                        sharedIn(snapshot).stream(),
                        group.members().stream().flatMap(member -> group.partitionsOf(member).stream()))
                .map(TopicPartition::topic)
                .filter(topic -> !ranges.containsKey(topic));
        Stream<String> committed = snapshot.offsets().entrySet().stream()
                .filter(entry -> {
                    TopicRanges topic = ranges.get(entry.getKey().topic());
                    KnownRange known = topic == null
                            ? null
                            : topic.known().get(entry.getKey().partition());
                    return topic == null
                            || (known != null
                                    && known.fresh()
                                    && entry.getValue().offset() > known.range().end());
                })
                .map(entry -> entry.getKey().topic());
        return Stream.concat(assigned, committed);
    }

    private static List<TopicPartition> sharedIn(GroupSnapshot snapshot) {
        List<TopicPartition> ids = new ArrayList<>();
        if (snapshot.shared() != null) {
            snapshot.shared()
                    .partitions()
                    .forEach((topic, keys) -> keys.forEach(key -> ids.add(new TopicPartition(topic, key.partition()))));
        }
        return ids;
    }

    boolean isShareGroup() {
        return reading != null;
    }

    @Nullable
    Reading shareProgress() {
        return reading;
    }

    @Nullable
    String obstacle() {
        return obstacle;
    }

    String id() {
        return group.id();
    }

    boolean hasMembers() {
        return !group.members().isEmpty();
    }

    @Nullable
    RepeatedRebalances rebalances() {
        return rebalances;
    }

    @Nullable
    Long offsetOf(TopicPartition partition) {
        ShareProgress.Partition progress = shared.get(partition);
        return progress == null
                ? ClusterSnapshot.ifKnown(committed(partition), CommittedOffset::offset)
                : ShareFigures.known(progress.state().startOffset());
    }

    @Nullable
    KnownRange rangeOf(TopicPartition partition) {
        return rangesOf(partition.topic()).known().get(partition.partition());
    }

    /** A group keeps the offsets of a topic that its members have stopped reading. */
    boolean mayRead(TopicPartition partition) {
        return owners.isEmpty() || owners.containsKey(partition);
    }

    /** The partitions in which a transaction, open since before that time, is in the group's way. */
    Stream<TopicPartition> heldBackSince(long timeMs) {
        return partitions.stream().filter(partition -> {
            KnownRange known = rangeOf(partition);
            return known != null
                    && mayRead(partition)
                    && (reading == null || offsetOf(partition) != null)
                    && known.stableSinceMs() <= timeMs
                    && OpenTransaction.holdsBack(
                            offsetOf(partition),
                            known.stableOffset(),
                            known.range().end());
        });
    }

    /** Null if no partition has a known lag, or if any partition's offset range is stale or missing. */
    LagSeries.@Nullable Point point(long nowMs) {
        Long lag = lagIn(partitions);
        if (lag == null || isStale()) {
            return null;
        }
        long committedSum =
                offsets.values().stream().mapToLong(CommittedOffset::offset).sum()
                        + shared.values().stream()
                                .mapToLong(each -> each.state().startOffset()
                                        + each.state().finished())
                                .sum();
        OffsetProblems problems =
                topics.stream().map(TopicLag::problemsOrNone).reduce(OffsetProblems.NONE, OffsetProblems::plus);
        return new LagSeries.Point(
                nowMs,
                lag,
                committedSum,
                offsets.size() + shared.size(),
                !group.members().isEmpty(),
                problems);
    }

    GroupReport report(LagSeries.Outlook outlook) {
        return new GroupReport(
                group.id(),
                group.state().wireName(),
                group.type().wireName(),
                group.protocolType(),
                group.protocol(),
                group.members().size(),
                topics.stream()
                        .mapToInt(topic -> rangesOf(topic.name()).partitions().size())
                        .sum(),
                topics,
                lagIn(partitions),
                outlook,
                isStale());
    }

    GroupRotation.Figures figures() {
        List<GroupRotation.PartitionLag> lags = new ArrayList<>();
        for (TopicPartition id : partitions) {
            Long offset = offsetOf(id);
            Long lag = lagOf(id);
            if (offset != null && lag != null) {
                lags.add(new GroupRotation.PartitionLag(
                        id.topic(), id.partition(), offset, lag, shareFiguresIn(List.of(id))));
            }
        }
        return new GroupRotation.Figures(group.id(), group.members().size(), topics, List.copyOf(lags));
    }

    List<GroupReport.Member> members() {
        List<GroupReport.Member> members = new ArrayList<>();
        for (GroupDescription.MemberDescription member : group.members()) {
            List<TopicPartition> assigned = new ArrayList<>(group.partitionsOf(member));
            assigned.sort(PartitionLists.BY_NAME);
            var byTopic = PartitionLists.byTopic(assigned, GroupReport.Assigned::new);
            members.add(new GroupReport.Member(
                    member.id(), member.instanceId(), member.clientId(), hostOf(member), byTopic, lagIn(assigned)));
        }
        return members;
    }

    List<GroupReport.Position> positions() {
        NavigableSet<TopicPartition> all = new TreeSet<>(partitions);
        for (TopicLag topic : topics) {
            rangesOf(topic.name()).partitions().forEach(index -> all.add(new TopicPartition(topic.name(), index)));
        }
        return all.stream()
                .map(partition -> {
                    CommittedOffset committed = committed(partition);
                    KnownRange known = rangeOf(partition);
                    // Several members of a share group may read a partition.
                    GroupDescription.MemberDescription owner = reading == null ? owners.get(partition) : null;
                    return new GroupReport.Position(
                            partition.topic(),
                            partition.partition(),
                            ClusterSnapshot.ifKnown(offsetOf(partition), String::valueOf),
                            committed == null ? null : committed.commitTimeMs(),
                            known == null ? null : Long.toString(known.range().start()),
                            known == null ? null : Long.toString(known.range().end()),
                            lagOf(partition),
                            known == null ? null : problemsOf(partition, known),
                            owner == null ? null : owner.id(),
                            owner == null ? null : owner.clientId(),
                            owner == null ? null : hostOf(owner),
                            isStale(partition),
                            shareFiguresIn(List.of(partition)));
                })
                .toList();
    }

    private TopicRanges rangesOf(String topic) {
        return ranges.getOrDefault(topic, TopicRanges.NONE);
    }

    private OffsetProblems problemsIn(String topic, List<TopicPartition> ids) {
        OffsetProblems sum = OffsetProblems.NONE;
        int othersWithRecords = rangesOf(topic).withRecords();
        for (TopicPartition id : ids) {
            KnownRange known = rangeOf(id);
            if (known != null) {
                sum = sum.plus(problemsOf(id, known));
                othersWithRecords -= known.range().isEmpty() ? 0 : 1;
            }
        }
        return reading == null ? sum.plus(new OffsetProblems(0, othersWithRecords, 0)) : sum;
    }

    /** The group may have read past the end of a stale range. */
    private OffsetProblems problemsOf(TopicPartition partition, KnownRange known) {
        Long offset = offsetOf(partition);
        if (reading != null) {
            // Its leader chooses a start offset that is missing, and lowers one that is beyond the end.
            ShareProgress.Partition progress = shared.get(partition);
            return offset == null || progress == null
                    ? OffsetProblems.NONE
                    : new OffsetProblems(Math.max(0, progress.records().logStartOffset() - offset), 0, 0);
        }
        return offset != null && offset > known.range().end() && !known.fresh()
                ? OffsetProblems.NONE
                : OffsetProblems.of(offset, known.range());
    }

    private @Nullable Long lagIn(Collection<TopicPartition> some) {
        ShareFigures share = shareFiguresIn(some);
        return share == null ? ClusterSnapshot.sum(some.stream(), this::lagOf) : share.lag();
    }

    private @Nullable ShareFigures shareFiguresIn(Collection<TopicPartition> some) {
        return reading == null
                ? null
                : ShareFigures.sum(some.stream().map(this::shareFiguresOf).toList());
    }

    private ShareFigures shareFiguresOf(TopicPartition partition) {
        ShareProgress.Partition progress = shared.get(partition);
        return progress == null ? ShareFigures.UNKNOWN : ShareFigures.of(progress);
    }

    private @Nullable Long lagOf(TopicPartition partition) {
        if (reading != null) {
            return shareFiguresOf(partition).lag();
        }
        CommittedOffset committed = committed(partition);
        KnownRange known = rangeOf(partition);
        return committed == null || known == null ? null : known.range().lagOf(committed.offset());
    }

    private @Nullable CommittedOffset committed(TopicPartition partition) {
        CommittedOffset committed = offsets.get(partition);
        return committed == null || committed.offset() < 0 ? null : committed;
    }

    private boolean isStale() {
        return partitions.stream().anyMatch(this::isStale);
    }

    private boolean isStale(TopicPartition partition) {
        KnownRange known = rangeOf(partition);
        return known == null || !known.fresh() || (reading != null && !reading.fresh());
    }

    /** The protocol puts a slash before the address. */
    private static String hostOf(GroupDescription.MemberDescription member) {
        return member.clientHost().substring(member.clientHost().indexOf('/') + 1);
    }
}
