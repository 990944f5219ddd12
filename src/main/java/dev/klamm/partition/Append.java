package dev.klamm.partition;

import java.nio.ByteBuffer;
import org.apache.kafka.common.TopicPartition;

/**
 * One batch for one partition.
 *
 * @param awaitCommit whether the answer waits for the whole ISR, as with {@code acks=all}
 * @param produceVersion the request's version, or {@link #FROM_COORDINATOR} for a batch that needs no checking
 * @param leaderEpoch the only epoch in which the batch may be appended, or -1 for any
 */
public record Append(
        TopicPartition partition,
        ByteBuffer batch,
        boolean awaitCommit,
        long timeoutMs,
        short produceVersion,
        int leaderEpoch) {
    static final short FROM_COORDINATOR = -1;

    /** Where the batch is. {@code logAppendTimeMs} is -1 unless the topic stamps records itself. */
    public record Result(long baseOffset, long logAppendTimeMs, long logStartOffset) {}
}
