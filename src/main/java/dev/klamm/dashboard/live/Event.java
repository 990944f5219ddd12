package dev.klamm.dashboard.live;

import dev.klamm.dashboard.wire.PartitionName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One line of the timeline.
 *
 * @param id the same on every broker
 * @param count how many partitions it is about, of which {@code partitions} are the first
 */
public record Event(
        String id,
        long timeMs,
        Kind kind,
        Level level,
        String message,
        @Nullable Integer brokerId,
        int count,
        List<PartitionName> partitions) {
    public Event withPartitions(List<PartitionName> shown) {
        return new Event(id, timeMs, kind, level, message, brokerId, count, shown);
    }

    /** Each sentence takes the broker's id, the partitions in words, and the controller's epoch. */
    public enum Kind {
        CONTROLLER_ELECTED(Level.OK, "Broker %1$d became the controller, in epoch %3$d."),
        CONTROLLER_RESIGNED(Level.WARNING, "Broker %1$d stopped being the controller."),
        BROKER_JOINED(Level.OK, "Broker %1$d joined the cluster."),
        BROKER_LEFT(Level.WARNING, "Broker %1$d left the cluster."),
        BROKER_SUSPECTED(Level.WARNING, "Broker %1$d stopped answering."),
        BROKER_ANSWERED_AGAIN(Level.OK, "Broker %1$d answers again."),
        LEADER_CHANGED(Level.OK, "Broker %1$d became the leader of %2$s."),
        UNCLEAN_ELECTION(Level.CRITICAL, "Broker %1$d became the leader of %2$s, and may lack committed records."),
        PARTITION_OFFLINE(Level.CRITICAL, "No broker can lead %2$s."),
        ISR_SHRANK(Level.WARNING, "Broker %1$d left the in-sync replicas of %2$s."),
        ISR_GREW(Level.OK, "Broker %1$d joined the in-sync replicas of %2$s.");

        final Level level;
        final String sentence;

        Kind(Level level, String sentence) {
            this.level = level;
            this.sentence = sentence;
        }
    }
}
