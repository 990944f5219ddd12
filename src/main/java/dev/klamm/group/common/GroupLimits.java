package dev.klamm.group.common;

import dev.klamm.capacity.Capacity;
import org.jspecify.annotations.Nullable;

/** The limits {@code max.groups} and {@code max.groups.bytes}, shared by all shards. Heap costs are measured. */
public record GroupLimits(Capacity groups, Capacity bytes) {
    private static final int CLASSIC_GROUP_BYTES = 750;
    private static final int CONSUMER_GROUP_BYTES = 2000;
    private static final int TOPIC_BYTES = 200;
    private static final int OFFSET_BYTES = 80;

    /** A group's cost without its offsets. Members are not counted, as they go when their sessions expire. */
    public static long bytesOf(String groupId, GroupType type) {
        return (type == GroupType.CLASSIC ? CLASSIC_GROUP_BYTES : CONSUMER_GROUP_BYTES) + bytesOf(groupId);
    }

    /** The cost of the table for one group's offsets in one topic. */
    public static long bytesOfTopic(String topic) {
        return TOPIC_BYTES + (long) topic.length();
    }

    public static long bytesOf(@Nullable CommittedOffset offset) {
        return offset == null ? 0 : OFFSET_BYTES + bytesOf(offset.metadata());
    }

    private static long bytesOf(String text) {
        return (long) Character.BYTES * text.length();
    }

    /** Null if the limits allow a new group, and otherwise the error message. */
    public @Nullable String refusalOfNewGroup() {
        String refusal = groups.refusalOfNewEntry();
        return refusal != null ? refusal : bytes.refusalOfNewEntry();
    }
}
