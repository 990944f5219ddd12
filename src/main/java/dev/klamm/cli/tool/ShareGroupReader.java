package dev.klamm.cli.tool;

import static dev.klamm.ops.plan.KafkaClusterAdmin.await;

import dev.klamm.cli.tool.CommandFailure.Kind;
import dev.klamm.ops.OffsetPosition;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.AcknowledgeType;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaShareConsumer;
import org.apache.kafka.clients.consumer.ShareConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.apache.kafka.common.errors.GroupNotEmptyException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.jspecify.annotations.Nullable;

/**
 * Reads for {@code klamm consume --share}. A record that is acquired uses up a delivery attempt, so this acquires no more
 * than it means to print, and accepts each once it is written out. Closing the consumer releases the others.
 */
record ShareGroupReader(CommandSession session, String group, String topic, BooleanSupplier stopping) {
    private static final Duration POLL = Duration.ofMillis(100);
    private static final int RECORDS_PER_POLL = 100;

    /** Gives the group a start offset wherever it has none. By default it would skip the records that exist. */
    void begin(List<TopicPartition> partitions, @Nullable OffsetPosition from) {
        Set<TopicPartition> begun =
                FoundGroup.shareOffsets(session.admin(), group).keySet();
        List<TopicPartition> unread =
                partitions.stream().filter(id -> !begun.contains(id)).toList();
        String reset = "klamm groups reset-offsets GROUP --topic " + topic + " --to POSITION";
        if (unread.isEmpty()) {
            if (from != null) {
                session.note("The group has read this topic before, so --from has no effect. See: " + reset);
            }
            return;
        }
        var starts =
                AdminLookups.offsets(session.admin(), unread, Objects.requireNonNullElse(from, OffsetPosition.START));
        try {
            await(session.admin().alterShareGroupOffsets(group, starts).all());
        } catch (GroupIdNotFoundException otherType) {
            throw new CommandFailure(
                    Kind.USAGE, "Group " + group + " is not a share group.", "Choose another name, or use --group.");
        } catch (GroupNotEmptyException running) {
            if (from != null) {
                throw new CommandFailure(
                        Kind.FAILED,
                        "Group " + group + " has members, so --from cannot apply.",
                        "Stop them first, or leave out --from.");
            }
            session.note(
                    "The group has members. Where it has not begun, its share.auto.offset.reset chooses the start.");
        }
    }

    /** {@code beforePoll} runs before each poll, and {@code print} must have written the record when it returns. */
    void read(long maxRecords, Runnable beforePoll, Consumer<ConsumerRecord<byte[], byte[]>> print) {
        long remaining = maxRecords;
        // A consumer's max.poll.records is fixed, so a second one takes the last records one by one.
        for (int perPoll : new int[] {RECORDS_PER_POLL, 1}) {
            if (remaining < perPoll || stopping.getAsBoolean()) {
                continue;
            }
            var bytes = new ByteArrayDeserializer();
            try (var consumer = new KafkaShareConsumer<>(settings(perPoll), bytes, bytes)) {
                consumer.subscribe(List.of(topic));
                while (remaining >= perPoll && !stopping.getAsBoolean()) {
                    beforePoll.run();
                    remaining -= printNext(consumer, remaining, print);
                }
            }
        }
    }

    private int printNext(
            ShareConsumer<byte[], byte[]> consumer, long limit, Consumer<ConsumerRecord<byte[], byte[]>> print) {
        int printed = 0;
        try {
            for (ConsumerRecord<byte[], byte[]> record : consumer.poll(POLL)) {
                if (printed < limit) {
                    print.accept(record);
                    consumer.acknowledge(record, AcknowledgeType.ACCEPT);
                    printed++;
                }
            }
        } finally {
            if (printed > 0) {
                consumer.commitSync().values().stream()
                        .flatMap(Optional::stream)
                        .findFirst()
                        .ifPresent(failure ->
                                session.note("Some printed records may be delivered again: " + failure.getMessage()));
            }
        }
        return printed;
    }

    private Map<String, Object> settings(int perPoll) {
        Map<String, Object> settings = session.connection.clientSettings();
        settings.put("group.id", group);
        settings.put("allow.auto.create.topics", false);
        settings.put("share.acknowledgement.mode", "explicit");
        settings.put("share.acquire.mode", "record_limit");
        settings.put("max.poll.records", perPoll);
        // Closing the consumer waits for the fetch in flight, so keep that short.
        settings.putIfAbsent("fetch.max.wait.ms", (int) POLL.toMillis());
        return settings;
    }
}
