package dev.klamm.monitor;

import dev.klamm.metrics.Metrics;
import dev.klamm.monitor.GroupReport.TopicLag;
import dev.klamm.monitor.GroupRotation.PartitionLag;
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
        byPartition(
                "klamm_group_partition_lag_records",
                "Records of a partition beyond a group's committed offset.",
                PartitionLag::lag);
        registerShareGroups();
    }

    private void registerShareGroups() {
        ofShareGroups(
                "klamm_share_waiting_records",
                "Records of a topic that a share group has yet to deliver.",
                ShareFigures::waiting);
        ofShareGroups(
                "klamm_share_in_flight_records",
                "Records of a topic that a share group's members hold.",
                ShareFigures::inFlight);
        ofShareGroups(
                "klamm_share_redelivered_records",
                "Deliveries after a record's first, since the share group's offsets were reset.",
                ShareFigures::redelivered);
        ofShareGroups(
                "klamm_share_dead_lettered_records",
                "Records written to the dead-letter topic, since the share group's offsets were reset.",
                ShareFigures::deadLettered);
        ofShareGroups(
                "klamm_share_oldest_record_age_seconds",
                "Age of the oldest record of a topic that a share group has not finished.",
                figures -> figures.oldestAgeSeconds(System.currentTimeMillis()));
    }

    /** Registers a name for topics, and one with {@code partition} after its prefix. An unknown figure has no series. */
    private void ofShareGroups(String name, String help, Function<ShareFigures, @Nullable Number> figure) {
        byTopic(name, help, topic -> topic.share() == null ? null : figure.apply(topic.share()));
        byPartition(
                name.replace("klamm_share_", "klamm_share_partition_"),
                help.replace("a topic", "a partition"),
                each -> each.share() == null ? null : figure.apply(each.share()));
    }

    private void byPartition(String name, String help, Function<PartitionLag, @Nullable Number> figure) {
        metrics.table(
                name,
                help,
                table -> groups.forEachSampled(group -> {
                    for (PartitionLag each : group.partitions()) {
                        Number value = figure.apply(each);
                        if (value != null) {
                            table.addDistinct(
                                    value.doubleValue(),
                                    "group",
                                    group.id(),
                                    "topic",
                                    each.topic(),
                                    "partition",
                                    Integer.toString(each.partition()));
                        }
                    }
                }));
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
