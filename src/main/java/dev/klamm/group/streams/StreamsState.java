package dev.klamm.group.streams;

import dev.klamm.coordinator.Now;
import dev.klamm.protocol.codec.Field;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A snapshot of a group's stored state.
 *
 * @param targetEpoch the group's epoch when the members' targets were computed
 */
record StreamsState(Metadata metadata, int targetEpoch, StreamsTopology topology, Map<String, StreamsMember> members) {
    /** As in Kafka, a group starts in epoch 1 with no tasks, so that a member that waits has an epoch to be in. */
    static StreamsState initial(Now now) {
        return new StreamsState(new Metadata(1, 0, now.wallMs(), 0, null), 1, StreamsTopology.NONE, Map.of());
    }

    /**
     * Kafka's StreamsGroupMetadataValue. The tagged fields are Klamm's own.
     *
     * @param inputHash a hash of the partition counts and settings as they were at the last assignment
     * @param emptySinceMs when the last member left, by the wall clock, or -1
     * @param endpointEpoch changes whenever the answer to "which instance has which partition" does
     * @param shutdownBy the member that asked for the whole application to shut down
     */
    record Metadata(
            int epoch,
            long inputHash,
            @Field(tag = 1000, absent = -1) long emptySinceMs,
            @Field(tag = 1001) int endpointEpoch,
            @Field(tag = 1002) @Nullable String shutdownBy) {}
}
