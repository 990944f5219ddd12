package dev.klamm.monitor;

import dev.klamm.group.GroupSnapshot;
import dev.klamm.group.common.CommittedOffset;
import dev.klamm.group.common.GroupDescription;
import dev.klamm.monitor.GroupReport.TopicLag;
import dev.klamm.ops.OffsetRange;
import dev.klamm.ops.PartitionLists;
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

/** One group's lag at one moment, from its committed offsets and the partitions' offset ranges. */
final class GroupLag {
    /** {@code fresh} is false if the leader did not respond, and the range is the last known. */
    record KnownRange(OffsetRange range, boolean fresh) {}

    private final GroupDescription group;
    private final Map<TopicPartition, CommittedOffset> offsets;
    private final Map<TopicPartition, @Nullable KnownRange> ranges;
    private final Map<TopicPartition, GroupDescription.MemberDescription> owners = new HashMap<>();
    private final NavigableSet<TopicPartition> partitions = new TreeSet<>(PartitionLists.BY_NAME);

    GroupLag(GroupSnapshot snapshot, Map<TopicPartition, @Nullable KnownRange> ranges) {
        this.group = snapshot.description();
        this.offsets = snapshot.offsets();
        this.ranges = ranges;
        group.members()
                .forEach(member -> group.partitionsOf(member).forEach(partition -> owners.put(partition, member)));
        partitions.addAll(offsets.keySet());
        partitions.addAll(owners.keySet());
    }

    static Stream<TopicPartition> partitionsOf(GroupSnapshot snapshot) {
        GroupDescription group = snapshot.description();
        return Stream.concat(
                snapshot.offsets().keySet().stream(),
                group.members().stream().flatMap(member -> group.partitionsOf(member).stream()));
    }

    String id() {
        return group.id();
    }

    /** Null if no partition has a known lag, or if any partition's offset range is stale or missing. */
    LagSeries.@Nullable Point point(long nowMs) {
        Long lag = lagIn(partitions);
        long committedSum =
                offsets.values().stream().mapToLong(CommittedOffset::offset).sum();
        return lag == null || isStale() ? null : new LagSeries.Point(nowMs, lag, committedSum, offsets.size());
    }

    GroupReport report(LagSeries.Outlook outlook) {
        return new GroupReport(
                group.id(),
                group.state().wireName(),
                group.type().wireName(),
                group.protocolType(),
                group.protocol(),
                group.members().size(),
                partitions.size(),
                topics(),
                lagIn(partitions),
                outlook,
                isStale());
    }

    GroupRotation.Figures figures() {
        return new GroupRotation.Figures(group.id(), group.members().size(), topics());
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
        return partitions.stream()
                .map(partition -> {
                    CommittedOffset committed = committed(partition);
                    KnownRange known = ranges.get(partition);
                    GroupDescription.MemberDescription owner = owners.get(partition);
                    return new GroupReport.Position(
                            partition.topic(),
                            partition.partition(),
                            committed == null ? null : Long.toString(committed.offset()),
                            committed == null ? null : committed.commitTimeMs(),
                            known == null ? null : Long.toString(known.range().start()),
                            known == null ? null : Long.toString(known.range().end()),
                            lagOf(partition),
                            owner == null ? null : owner.id(),
                            owner == null ? null : owner.clientId(),
                            owner == null ? null : hostOf(owner),
                            isStale(partition));
                })
                .toList();
    }

    private List<TopicLag> topics() {
        return PartitionLists.byTopic(partitions, id -> id, (topic, ids) -> new TopicLag(topic, lagIn(ids)));
    }

    private @Nullable Long lagIn(Collection<TopicPartition> some) {
        return ClusterSnapshot.sum(some.stream(), this::lagOf);
    }

    private @Nullable Long lagOf(TopicPartition partition) {
        CommittedOffset committed = committed(partition);
        KnownRange known = ranges.get(partition);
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
        KnownRange known = ranges.get(partition);
        return known == null || !known.fresh();
    }

    /** The protocol puts a slash before the address. */
    private static String hostOf(GroupDescription.MemberDescription member) {
        return member.clientHost().substring(member.clientHost().indexOf('/') + 1);
    }
}
