package dev.klamm.protocol;

import dev.klamm.protocol.codec.Field;
import java.util.OptionalLong;
import org.apache.kafka.common.message.FetchResponseData.PartitionData;

/**
 * The tagged field that a leader sends to a follower with its records: the first retriable offset, below which the
 * state of all idempotent producers has expired. Kafka ignores it.
 */
public final class FetchTags {
    /** The first version of Fetch with tagged fields. */
    public static final short FIRST_VERSION = 12;

    private static final int FIRST_RETRIABLE_OFFSET_TAG = Field.FIRST_OWN_TAG;

    private FetchTags() {}

    public static void addFirstRetriableOffset(PartitionData partition, long offset) {
        partition.unknownTaggedFields().add(LongTags.field(FIRST_RETRIABLE_OFFSET_TAG, offset));
    }

    public static OptionalLong firstRetriableOffsetIn(PartitionData partition) {
        return LongTags.find(FIRST_RETRIABLE_OFFSET_TAG, partition.unknownTaggedFields());
    }
}
