package dev.klamm.monitor;

import dev.klamm.ops.PartitionName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One line of the timeline.
 *
 * @param id the same on every broker
 * @param count how many partitions it is about, of which {@code partitions} are the first
 */
public record TimelineEvent(
        String id,
        long timeMs,
        Kind kind,
        Severity level,
        String message,
        @Nullable Integer brokerId,
        int count,
        List<PartitionName> partitions) {
    public TimelineEvent withPartitions(List<PartitionName> shown) {
        return new TimelineEvent(id, timeMs, kind, level, message, brokerId, count, shown);
    }

    /** Each sentence is a format that takes the broker's id, the partitions in words, and the controller epoch. */
    public enum Kind {
        CONTROLLER_ELECTED(Severity.OK, "Broker %1$d became the controller, in epoch %3$d."),
        CONTROLLER_RESIGNED(Severity.WARNING, "Broker %1$d stopped being the controller."),
        BROKER_JOINED(Severity.OK, "Broker %1$d joined the cluster."),
        BROKER_LEFT(Severity.WARNING, "Broker %1$d left the cluster."),
        BROKER_SUSPECTED(Severity.WARNING, "Broker %1$d stopped answering."),
        BROKER_ANSWERED_AGAIN(Severity.OK, "Broker %1$d answers again."),
        LEADER_CHANGED(Severity.OK, "Broker %1$d became the leader of %2$s."),
        UNCLEAN_ELECTION(Severity.CRITICAL, "Broker %1$d became the leader of %2$s, and may lack committed records."),
        PARTITION_OFFLINE(Severity.CRITICAL, "No broker can lead %2$s."),
        ISR_SHRANK(Severity.WARNING, "Broker %1$d left the in-sync replicas of %2$s."),
        ISR_GREW(Severity.OK, "Broker %1$d joined the in-sync replicas of %2$s."),
        LOG_DAMAGED(Severity.WARNING, "Broker %1$d found damage in its log of %2$s."),
        LOG_REPAIRED(Severity.OK, "Broker %1$d repaired its log of %2$s.");

        final Severity severity;
        final String sentence;

        Kind(Severity severity, String sentence) {
            this.severity = severity;
            this.sentence = sentence;
        }

        boolean isAboutLog() {
            return this == LOG_DAMAGED || this == LOG_REPAIRED;
        }
    }
}
