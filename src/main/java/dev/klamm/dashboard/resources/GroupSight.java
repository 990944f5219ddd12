package dev.klamm.dashboard.resources;

import static org.apache.kafka.common.resource.ResourceType.GROUP;

import dev.klamm.dashboard.http.Viewer;
import dev.klamm.dashboard.live.GroupReport;
import java.util.Collection;
import java.util.stream.Stream;

/** A group's report without the topics that its viewer may not describe. */
final class GroupSight {
    private GroupSight() {}

    static Stream<KnownGroup> visible(Collection<KnownGroup> groups, Viewer viewer) {
        return groups.stream()
                .filter(group -> viewer.sees(GROUP, group.report().id()))
                .map(group -> new KnownGroup(of(group.report(), viewer), group.coordinator(), group.fresh()));
    }

    static GroupReport.Detail of(GroupReport.Detail detail, Viewer viewer) {
        return new GroupReport.Detail(
                of(detail.group(), viewer),
                detail.members().stream().map(member -> of(member, viewer)).toList(),
                detail.positions().stream()
                        .filter(position -> viewer.seesTopic(position.topic()))
                        .toList(),
                detail.history());
    }

    /** The totals stay those of the whole group, as its history does. They name nothing. */
    private static GroupReport of(GroupReport group, Viewer viewer) {
        return new GroupReport(
                group.id(),
                group.state(),
                group.type(),
                group.protocolType(),
                group.protocol(),
                group.members(),
                group.partitions(),
                group.topics().stream()
                        .filter(topic -> viewer.seesTopic(topic.name()))
                        .toList(),
                group.lag(),
                group.outlook(),
                group.stale());
    }

    private static GroupReport.Member of(GroupReport.Member member, Viewer viewer) {
        return new GroupReport.Member(
                member.id(),
                member.instanceId(),
                member.clientId(),
                member.host(),
                member.assignment().stream()
                        .filter(assigned -> viewer.seesTopic(assigned.topic()))
                        .toList(),
                member.lag());
    }
}
