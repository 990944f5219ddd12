package dev.klamm.protocol.codec;

import java.util.List;
import org.apache.kafka.common.message.ListOffsetsRequestData.ListOffsetsPartition;
import org.apache.kafka.common.message.ListOffsetsResponseData.ListOffsetsPartitionResponse;
import org.apache.kafka.common.message.OffsetCommitRequestData.OffsetCommitRequestPartition;
import org.apache.kafka.common.record.internal.BaseRecords;
import org.jspecify.annotations.Nullable;

/** Layouts of the record and offset request versions that kafka-clients dropped. See {@link ProjectedCodec}. */
@SuppressWarnings("SameNameButDifferent") // Each message has a Topic of its own.
final class OldDataLayouts {
    private OldDataLayouts() {}

    record Produce(short acks, int timeoutMs, List<Topic> topicData) {
        record Topic(String name, List<Partition> partitionData) {}

        record Partition(int index, @Nullable BaseRecords records) {}
    }

    record Produced(List<Topic> responses, @Field(since = 1) int throttleTimeMs) {
        record Topic(String name, List<Partition> partitionResponses) {}

        record Partition(
                int index,
                short errorCode,
                long baseOffset,
                @Field(since = 2, absent = -1) long logAppendTimeMs) {}
    }

    record Fetch(
            int replicaId,
            int maxWaitMs,
            int minBytes,
            @Field(since = 3, absent = Integer.MAX_VALUE) int maxBytes,
            List<Topic> topics) {
        record Topic(String topic, List<Partition> partitions) {}

        record Partition(int partition, long fetchOffset, int partitionMaxBytes) {}
    }

    record Fetched(@Field(since = 1) int throttleTimeMs, List<Topic> responses) {
        record Topic(String topic, List<Partition> partitions) {}

        record Partition(
                int partitionIndex,
                short errorCode,
                long highWatermark,
                @Nullable BaseRecords records) {}
    }

    record ListOffsets(int replicaId, List<Topic> topics) {
        record Topic(String name, List<Partition> partitions) {}

        record Partition(int partitionIndex, long timestamp, int maxOffsetCount) {
            static int maxOffsetCount(ListOffsetsPartition any) {
                return 1;
            }
        }
    }

    /** Version 0 can list the base offsets of several segments. We return the one offset that v1 would, or none. */
    record ListedOffsets(List<Topic> topics) {
        record Topic(String name, List<Partition> partitions) {}

        record Partition(int partitionIndex, short errorCode, List<Long> offsets) {
            static List<Long> offsets(ListOffsetsPartitionResponse found) {
                return found.offset() < 0 ? List.of() : List.of(found.offset());
            }
        }
    }

    record OffsetCommit(
            String groupId,
            @Field(since = 1, absent = -1) int generationIdOrMemberEpoch,
            @Field(since = 1) String memberId,
            List<Topic> topics) {
        record Topic(String name, List<Partition> partitions) {}

        /** The client's commit time is ignored: the broker uses the time of arrival, as in every later version. */
        record Partition(
                int partitionIndex,
                long committedOffset,
                @Field(since = 1) long commitTimeMs,
                @Nullable String committedMetadata) {
            static long commitTimeMs(OffsetCommitRequestPartition any) {
                return -1;
            }
        }
    }

    record EpochQuery(List<Topic> topics) {
        record Topic(String topic, List<Partition> partitions) {}

        record Partition(int partition, int leaderEpoch) {}
    }

    record EpochEnds(List<Topic> topics) {
        record Topic(String topic, List<Partition> partitions) {}

        record Partition(
                short errorCode,
                int partition,
                @Field(since = 1, absent = -1) int leaderEpoch,
                long endOffset) {}
    }
}
