package dev.klamm.transaction;

import static dev.klamm.coordinator.CoordinatorRecord.encode;

import dev.klamm.coordinator.CoordinatorRecord;
import dev.klamm.protocol.codec.Field;
import dev.klamm.protocol.codec.RecordCodec;
import dev.klamm.transaction.TransactionMetadata.Lineage;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * The records of {@code __transaction_state}, as Kafka has them. A key starts with its type and a value with its
 * version, each in two bytes. Version 0 is what Kafka 3.9 writes; version 1 adds the tagged fields of transactions v2.
 */
final class TransactionRecords {
    record Key(String transactionalId) {}

    /** {@code previousEpoch} is Klamm's own. With it, the next coordinator recognizes a retry and does not fence it. */
    record Value(
            long producerId,
            short producerEpoch,
            int timeoutMs,
            byte status,
            @Nullable List<TopicValue> topics,
            long updatedMs,
            long startMs,
            @Field(since = 1, tag = 0, absent = -1) long previousProducerId,
            @Field(since = 1, tag = 1, absent = -1) long nextProducerId,
            @Field(since = 1, tag = 2) short transactionVersion,
            @Field(since = 1, tag = 10_000, absent = -1) short previousEpoch) {}

    record TopicValue(String name, List<Integer> partitions) {}

    private static final short KEY_TYPE = 0;
    private static final short FLEXIBLE_VERSION = 1;
    private static final short TRANSACTIONS_V2 = 2;

    private static final RecordCodec<Key> KEY = new RecordCodec<>(Key.class, RecordCodec.NEVER_FLEXIBLE);
    private static final RecordCodec<Value> VALUE = new RecordCodec<>(Value.class, FLEXIBLE_VERSION);

    private TransactionRecords() {}

    /** A tombstone if {@code transaction} is null. */
    static CoordinatorRecord of(String transactionalId, @Nullable TransactionMetadata transaction, boolean finalized) {
        byte[] key = encode(KEY, new Key(transactionalId), KEY_TYPE);
        short version = finalized ? FLEXIBLE_VERSION : 0;
        return new CoordinatorRecord(key, transaction == null ? null : encode(VALUE, valueOf(transaction), version));
    }

    /** Null for a key of another type. */
    static @Nullable String readId(ByteBuffer key) {
        return key.getShort() == KEY_TYPE ? KEY.read(key, KEY_TYPE).transactionalId : null;
    }

    static TransactionMetadata readTransaction(ByteBuffer bytes) {
        Value value = VALUE.read(bytes, bytes.getShort());
        Set<TopicPartition> partitions = new HashSet<>();
        for (TopicValue topic : Objects.requireNonNullElse(value.topics, List.<TopicValue>of())) {
            topic.partitions.forEach(index -> partitions.add(new TopicPartition(topic.name, index)));
        }
        long previousId = value.previousProducerId == ProducerEpoch.NO_ID ? value.producerId : value.previousProducerId;
        var lineage = new Lineage(
                new ProducerEpoch(value.producerId, value.producerEpoch),
                value.previousEpoch < 0 ? ProducerEpoch.NONE : new ProducerEpoch(previousId, value.previousEpoch),
                value.nextProducerId);
        return new TransactionMetadata(
                lineage,
                value.timeoutMs,
                TransactionPhase.withId(value.status),
                Set.copyOf(partitions),
                value.startMs,
                value.updatedMs,
                value.transactionVersion >= TRANSACTIONS_V2);
    }

    private static Value valueOf(TransactionMetadata transaction) {
        List<TopicValue> topics = new ArrayList<>();
        PartitionsByTopic.of(transaction.partitions())
                .forEach((name, indexes) -> topics.add(new TopicValue(name, indexes)));
        ProducerEpoch producer = transaction.producer();
        ProducerEpoch predecessor = transaction.lineage().predecessor();
        return new Value(
                producer.id(),
                producer.epoch(),
                transaction.timeoutMs(),
                transaction.phase().id(),
                transaction.phase() == TransactionPhase.EMPTY ? null : topics,
                transaction.updatedMs(),
                transaction.startMs(),
                predecessor.id() == producer.id() ? ProducerEpoch.NO_ID : predecessor.id(),
                transaction.lineage().nextId(),
                transaction.bumpsEpoch() ? TRANSACTIONS_V2 : 0,
                predecessor.epoch());
    }
}
