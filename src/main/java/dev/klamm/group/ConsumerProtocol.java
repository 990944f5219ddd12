package dev.klamm.group;

import dev.klamm.protocol.RecordCodec;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.common.TopicPartition;

/** Looks into the bytes that consumers exchange through a group. Every version starts with the fields read here. */
final class ConsumerProtocol {
    static final String TYPE = "consumer";

    private record Subscription(short version, List<String> topics) {}

    private record Assignment(short version, List<AssignedTopic> topics) {}

    private record AssignedTopic(String name, List<Integer> partitions) {}

    private ConsumerProtocol() {}

    /** The subscribed topics, unless the bytes are no subscription. */
    static Optional<List<String>> topicsIn(byte[] subscription) {
        return read(Subscription.class, subscription).map(Subscription::topics);
    }

    static List<TopicPartition> partitionsIn(byte[] assignment) {
        return read(Assignment.class, assignment).map(Assignment::topics).orElse(List.of()).stream()
                .flatMap(topic -> topic.partitions().stream().map(index -> new TopicPartition(topic.name(), index)))
                .toList();
    }

    private static <T extends Record> Optional<T> read(Class<T> type, byte[] bytes) {
        try {
            return Optional.of(
                    new RecordCodec<>(type, RecordCodec.NEVER_FLEXIBLE).read(ByteBuffer.wrap(bytes), (short) 0));
        } catch (RuntimeException malformed) {
            // Clients may put anything here, and the group works all the same.
            return Optional.empty();
        }
    }
}
