package dev.klamm.transaction;

import java.nio.ByteBuffer;
import java.util.List;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** A value of {@code __transaction_state}, as an operator reads it. */
public record StoredTransaction(
        String state,
        long producerId,
        short producerEpoch,
        int timeoutMs,
        long startMs,
        long updatedMs,
        List<String> partitions) {
    /** Null for a key of another type. */
    public static @Nullable String readId(ByteBuffer key) {
        return TransactionRecords.readId(key);
    }

    public static StoredTransaction read(ByteBuffer value) {
        TransactionMetadata stored = TransactionRecords.readTransaction(value);
        return new StoredTransaction(
                stored.phase().wireName(),
                stored.producer().id(),
                stored.producer().epoch(),
                stored.timeoutMs(),
                stored.startMs(),
                stored.updatedMs(),
                stored.partitions().stream()
                        .map(TopicPartition::toString)
                        .sorted()
                        .toList());
    }
}
