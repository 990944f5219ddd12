package dev.klamm.monitor;

import dev.klamm.metrics.Metrics;
import dev.klamm.monitor.GroupReport.TopicLag;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Registers the metrics of each group, as it was last sampled. */
record GroupGauges(Metrics metrics, GroupLagMonitor groups) {
    void register() {
        metrics.table(
                "klamm_group_members",
                "Members of a group.",
                table -> groups.forEachSampled(group -> table.addDistinct(group.members(), "group", group.id())));
        byTopic("klamm_group_lag_records", "Records of a topic beyond a group's committed offsets.", TopicLag::lag);
        byTopic(
                "klamm_group_deleted_unread_records",
                "Records of a topic that were deleted before a group's committed offsets reached them.",
                topic -> topic.problemsOrNone().deletedUnread());
        byTopic(
                "klamm_group_partitions_uncommitted",
                "Partitions with records, of a topic that a group reads, in which it has no offset.",
                topic -> topic.problemsOrNone().uncommitted());
        byTopic(
                "klamm_group_partitions_beyond_end",
                "Partitions of a topic in which a group's offset is above the high watermark.",
                topic -> topic.problemsOrNone().beyondEnd());
        metrics.table(
                "klamm_group_partition_lag_records",
                "Records of a partition beyond a group's committed offset.",
                table -> groups.forEachSampled(group -> group.partitions()
                        .forEach(each -> table.addDistinct(
                                (double) each.lag(),
                                "group",
                                group.id(),
                                "topic",
                                each.topic(),
                                "partition",
                                Integer.toString(each.partition())))));
    }

    private void byTopic(String name, String help, Function<TopicLag, @Nullable Number> figure) {
        metrics.table(
                name,
                help,
                table -> groups.forEachSampled(group -> {
                    for (TopicLag topic : group.topics()) {
                        Number value = figure.apply(topic);
                        if (value != null) {
                            table.addDistinct(value.doubleValue(), "group", group.id(), "topic", topic.name());
                        }
                    }
                }));
    }
}
