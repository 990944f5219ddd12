package dev.klamm.dashboard.resources;

import dev.klamm.coordinator.StateTopic;
import dev.klamm.dashboard.live.GroupReport;
import dev.klamm.dashboard.live.Survey;
import dev.klamm.metadata.ClusterImage;
import dev.klamm.metadata.InternalTopic;
import dev.klamm.metadata.PartitionInfo;
import java.util.Collection;
import java.util.SortedMap;
import java.util.TreeMap;

/** A group as some coordinator last reported it. */
record KnownGroup(GroupReport report, int coordinator, boolean fresh) {
    /** In the order of their ids. An old report counts only while the group's present coordinator has given none. */
    static Collection<KnownGroup> allIn(Survey<GroupReport.All> survey, ClusterImage image) {
        SortedMap<String, KnownGroup> groups = new TreeMap<>();
        survey.answers().forEach((brokerId, heard) -> {
            boolean fresh = survey.isFresh(brokerId);
            for (GroupReport group : heard.answer().groups()) {
                if (fresh) {
                    groups.put(group.id(), new KnownGroup(group, brokerId, true));
                } else if (!survey.isFresh(coordinatorOf(group.id(), image))) {
                    groups.putIfAbsent(group.id(), new KnownGroup(group, brokerId, false));
                }
            }
        });
        return groups.values();
    }

    private static int coordinatorOf(String groupId, ClusterImage image) {
        PartitionInfo partition = StateTopic.partitionOf(image, InternalTopic.CONSUMER_OFFSETS, groupId);
        return partition == null ? PartitionInfo.NO_LEADER : partition.leader();
    }
}
