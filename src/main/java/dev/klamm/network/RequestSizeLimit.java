package dev.klamm.network;

import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.function.Function;
import org.apache.kafka.common.message.DeleteRecordsRequestData;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.ListOffsetsRequestData;
import org.apache.kafka.common.message.OffsetCommitRequestData;
import org.apache.kafka.common.message.OffsetFetchRequestData;
import org.apache.kafka.common.message.OffsetForLeaderEpochRequestData;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.message.ShareAcknowledgeRequestData;
import org.apache.kafka.common.message.ShareFetchRequestData;
import org.apache.kafka.common.message.TxnOffsetCommitRequestData;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.jspecify.annotations.Nullable;

/**
 * Limits the partitions and fields in a request. Two bytes on the wire can become a hundred on the heap, so the limit
 * on frames is not enough. Both checks are skipped for a frame that is too short to fail them.
 */
record RequestSizeLimit(int maxPartitions) {
    /** Enough for one topic with one partition, in the request with the most fields. */
    private static final int FIELDS_PER_PARTITION = 12;
    /** A floor, so that a low {@code max.request.partitions} does not reject other requests, or a follower's. */
    private static final int MIN_FIELD_LIMIT = 1_200_000;

    /** A reader that throws before it has decoded more fields than {@code maxPartitions} partitions can have. */
    ByteBufferAccessor readerOf(ByteBuffer frame) {
        long maxFields = Math.max(MIN_FIELD_LIMIT, (long) maxPartitions * FIELDS_PER_PARTITION);
        return frame.remaining() <= maxFields ? new ByteBufferAccessor(frame) : new CountingReader(frame, maxFields);
    }

    boolean mayBeExceededBy(int frameBytes) {
        return frameBytes > maxPartitions;
    }

    void check(Object request) throws BadRequestException {
        long count = partitionsIn(request);
        if (count > maxPartitions) {
            throw new BadRequestException("it named " + count + " partitions in one request, and the limit is "
                    + maxPartitions + ". Name fewer, or raise max.request.partitions");
        }
    }

    private static long partitionsIn(Object request) {
        if (request instanceof ProduceRequestData produce) {
            return sum(produce.topicData(), topic -> topic.partitionData());
        } else if (request instanceof FetchRequestData fetch) {
            return sum(fetch.topics(), topic -> topic.partitions());
        } else if (request instanceof ListOffsetsRequestData offsets) {
            return sum(offsets.topics(), topic -> topic.partitions());
        } else if (request instanceof OffsetForLeaderEpochRequestData epochs) {
            return sum(epochs.topics(), topic -> topic.partitions());
        } else if (request instanceof DeleteRecordsRequestData deletion) {
            return sum(deletion.topics(), topic -> topic.partitions());
        } else if (request instanceof OffsetCommitRequestData commit) {
            return sum(commit.topics(), topic -> topic.partitions());
        } else if (request instanceof TxnOffsetCommitRequestData commit) {
            return sum(commit.topics(), topic -> topic.partitions());
        } else if (request instanceof ShareFetchRequestData fetch) {
            return sum(fetch.topics(), topic -> topic.partitions());
        } else if (request instanceof ShareAcknowledgeRequestData acknowledgement) {
            return sum(acknowledgement.topics(), topic -> topic.partitions());
        } else if (request instanceof OffsetFetchRequestData offsets) {
            return sum(offsets.topics(), topic -> topic.partitionIndexes())
                    + offsets.groups().stream()
                            .mapToLong(group -> sum(group.topics(), topic -> topic.partitionIndexes()))
                            .sum();
        }
        return 0;
    }

    private static <T> long sum(@Nullable Collection<T> topics, Function<T, Collection<?>> partitions) {
        long count = 0;
        if (topics != null) {
            for (T topic : topics) {
                count += partitions.apply(topic).size();
            }
        }
        return count;
    }

    /** Counts the numbers that it reads, since every string, list and struct begins with one. */
    private static final class CountingReader extends ByteBufferAccessor {
        private long fieldsLeft;

        CountingReader(ByteBuffer frame, long maxFields) {
            super(frame);
            fieldsLeft = maxFields;
        }

        @Override
        public byte readByte() {
            countField();
            return super.readByte();
        }

        @Override
        public short readShort() {
            countField();
            return super.readShort();
        }

        @Override
        public int readInt() {
            countField();
            return super.readInt();
        }

        @Override
        public long readLong() {
            countField();
            return super.readLong();
        }

        @Override
        public int readUnsignedVarint() {
            countField();
            return super.readUnsignedVarint();
        }

        private void countField() {
            if (--fieldsLeft < 0) {
                throw new IllegalArgumentException("it has more items than max.request.partitions allows for");
            }
        }
    }
}
