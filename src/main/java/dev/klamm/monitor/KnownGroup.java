package dev.klamm.monitor;

import dev.klamm.coordinator.CoordinatorTopic;
import dev.klamm.metadata.ClusterImage;
import dev.klamm.metadata.InternalTopic;
import dev.klamm.metadata.PartitionInfo;
import java.util.Collection;
import java.util.SortedMap;
import java.util.TreeMap;

/** A group as some coordinator last reported it. */
public record KnownGroup(GroupReport report, int coordinator, boolean fresh) {
    /** Sorted by id. A stale report counts only while the group's current coordinator has not responded. */
    public static Collection<KnownGroup> allIn(PollResult<GroupReport.All> pollResult, ClusterImage image) {
        SortedMap<String, KnownGroup> groups = new TreeMap<>();
        pollResult.answers().forEach((brokerId, timedAnswer) -> {
            boolean fresh = pollResult.isFresh(brokerId);
            for (GroupReport group : timedAnswer.answer().groups()) {
                if (fresh) {
                    groups.put(group.id(), new KnownGroup(group, brokerId, true));
                } else if (!pollResult.isFresh(coordinatorOf(group.id(), image))) {
                    groups.putIfAbsent(group.id(), new KnownGroup(group, brokerId, false));
                }
            }
        });
        return groups.values();
    }

    private static int coordinatorOf(String groupId, ClusterImage image) {
        PartitionInfo partition = CoordinatorTopic.partitionOf(image, InternalTopic.CONSUMER_OFFSETS, groupId);
        return partition == null ? PartitionInfo.NO_LEADER : partition.leader();
    }
}
