package dev.klamm.protocol;

import dev.klamm.protocol.codec.Field;
import java.util.OptionalLong;
import org.apache.kafka.common.message.FetchResponseData.PartitionData;

/**
 * The tagged fields that a leader sends to a follower with its records. Kafka ignores them. Below the first retriable
 * offset, the state of all idempotent producers has expired. Below the purged offset, compaction may have removed
 * tombstones and markers.
 */
public final class FetchTags {
    /** The first version of Fetch with tagged fields. */
    public static final short FIRST_VERSION = 12;

    private static final int FIRST_RETRIABLE_OFFSET_TAG = Field.FIRST_OWN_TAG;
    private static final int PURGED_OFFSET_TAG = Field.FIRST_OWN_TAG + 1;

    private FetchTags() {}

    public static void addFirstRetriableOffset(PartitionData partition, long offset) {
        partition.unknownTaggedFields().add(LongTags.field(FIRST_RETRIABLE_OFFSET_TAG, offset));
    }

    /** Tags must rise, so this comes after {@link #addFirstRetriableOffset}. */
    public static void addPurgedOffset(PartitionData partition, long offset) {
        if (offset > 0) {
            partition.unknownTaggedFields().add(LongTags.field(PURGED_OFFSET_TAG, offset));
        }
    }

    public static long purgedOffsetIn(PartitionData partition) {
        return LongTags.find(PURGED_OFFSET_TAG, partition.unknownTaggedFields()).orElse(0);
    }

    public static OptionalLong firstRetriableOffsetIn(PartitionData partition) {
        return LongTags.find(FIRST_RETRIABLE_OFFSET_TAG, partition.unknownTaggedFields());
    }
}
