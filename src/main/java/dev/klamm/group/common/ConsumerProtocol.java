package dev.klamm.group.common;

import dev.klamm.protocol.codec.Field;
import dev.klamm.protocol.codec.RecordCodec;
import java.nio.ByteBuffer;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** The subscriptions and assignments of classic consumers. Later versions only add fields at the end. */
public final class ConsumerProtocol {
    public static final String TYPE = "consumer";

    @SuppressWarnings("ArrayRecordComponent") // Opaque bytes that nobody changes or compares.
    public record Subscription(
            short version,
            List<String> topics,
            byte @Nullable [] userData,
            @Field(since = 1) List<TopicShare> owned,
            @Field(since = 2) int generation,
            @Field(since = 3) @Nullable String rackId) {}

    @SuppressWarnings("ArrayRecordComponent") // As above.
    public record Assignment(short version, List<TopicShare> topics, byte @Nullable [] userData) {}

    record TopicShare(String name, List<Integer> partitions) {}

    private ConsumerProtocol() {}

    public static Optional<Subscription> subscriptionIn(byte[] bytes) {
        return read(Subscription.class, bytes);
    }

    /** Empty bytes, which a member has before its first assignment, read as no partitions. */
    public static Optional<Assignment> assignmentIn(byte[] bytes) {
        return bytes.length == 0
                ? Optional.of(new Assignment((short) 0, List.of(), null))
                : read(Assignment.class, bytes);
    }

    public static List<TopicPartition> partitionsIn(List<TopicShare> topics) {
        return topics.stream()
                .flatMap(topic -> topic.partitions().stream().map(index -> new TopicPartition(topic.name(), index)))
                .toList();
    }

    /** Encodes version 0, which every client reads. Later versions add no fields. */
    public static byte[] assignment(Map<String, List<Integer>> partitions) {
        List<TopicShare> topics = partitions.entrySet().stream()
                .map(topic -> new TopicShare(topic.getKey(), topic.getValue()))
                .sorted(Comparator.comparing(TopicShare::name))
                .toList();
        return new RecordCodec<>(Assignment.class, RecordCodec.NEVER_FLEXIBLE)
                .toBytes(new Assignment((short) 0, topics, null), (short) 0);
    }

    private static <T extends Record> Optional<T> read(Class<T> type, byte[] bytes) {
        try {
            ByteBuffer buffer = ByteBuffer.wrap(bytes);
            return Optional.of(new RecordCodec<>(type, RecordCodec.NEVER_FLEXIBLE).read(buffer, buffer.getShort(0)));
        } catch (RuntimeException malformed) {
            // Clients may put anything here, and a classic group works all the same.
            return Optional.empty();
        }
    }
}
