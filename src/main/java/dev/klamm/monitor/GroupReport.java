package dev.klamm.monitor;

import dev.klamm.group.common.GroupType;
import dev.klamm.ops.OffsetProblems;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One group as its coordinator sees it.
 *
 * @param topics the topics that it reads, in order, each with its lag where that is known
 * @param stale whether some end offsets are only the last known, or missing
 */
public record GroupReport(
        String id,
        String state,
        String type,
        String protocolType,
        String protocol,
        int members,
        int partitions,
        List<TopicLag> topics,
        @Nullable Long lag,
        LagSeries.Outlook outlook,
        boolean stale) {

    public boolean isShareGroup() {
        return type.equals(GroupType.SHARE.wireName());
    }

    /** Leaves out the other topics. The totals and the history still cover the whole group: they reveal no names. */
    public GroupReport withTopics(Predicate<String> shown) {
        var kept = topics.stream().filter(topic -> shown.test(topic.name())).toList();
        return new GroupReport(id, state, type, protocolType, protocol, members, partitions, kept, lag, outlook, stale);
    }

    /**
     * The group in one topic.
     *
     * @param problems null if there are none, or the coordinator does not report them
     * @param share null unless it is a share group
     */
    public record TopicLag(
            String name,
            @Nullable Long lag,
            @Nullable OffsetProblems problems,
            @Nullable ShareFigures share) {
        public OffsetProblems problemsOrNone() {
            return problems == null ? OffsetProblems.NONE : problems;
        }
    }

    /** All the groups of one coordinator. */
    public record All(List<GroupReport> groups) {}

    /**
     * Requests one part of {@link All}, which is split because a message takes five times the heap of its reports.
     *
     * @param parts null in the first request, whose response says how many there are
     */
    public record WhichPart(
            @Nullable Integer part, @Nullable Integer parts) {}

    /** One part of {@link All}. A null {@code parts} means that it is the only one. */
    public record Part(List<GroupReport> groups, @Nullable Integer parts) {}

    public record Id(String id) {}

    public record Found(@Nullable Detail detail) {}

    public record Detail(GroupReport group, List<Member> members, List<Position> positions, LagSeries.Chart history) {
        public Detail withTopics(Predicate<String> shown) {
            return new Detail(
                    group.withTopics(shown),
                    members.stream().map(member -> member.withTopics(shown)).toList(),
                    positions.stream().filter(each -> shown.test(each.topic())).toList(),
                    history);
        }
    }

    public record Member(
            String id,
            @Nullable String instanceId,
            String clientId,
            String host,
            List<Assigned> assignment,
            @Nullable Long lag) {
        Member withTopics(Predicate<String> shown) {
            var kept =
                    assignment.stream().filter(each -> shown.test(each.topic())).toList();
            return new Member(id, instanceId, clientId, host, kept, lag);
        }
    }

    public record Assigned(String topic, List<Integer> partitions) {}

    public record Position(
            String topic,
            int partition,
            @Nullable String committedOffset,
            @Nullable Long committedMs,
            @Nullable String startOffset,
            @Nullable String highWatermark,
            @Nullable Long lag,
            @Nullable OffsetProblems problems,
            @Nullable String memberId,
            @Nullable String clientId,
            @Nullable String host,
            boolean stale,
            @Nullable ShareFigures share) {}
}
