package dev.klamm.cli.tool;

import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.Collection;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;
import picocli.CommandLine.TypeConversionException;

/** A place in each partition of a topic. */
record Position(Anchor anchor, long value) {
    static final String FORMS = "start, end, an offset, end-N, a time (2026-01-31T12:00Z) or an age (15m)";
    static final Position START = new Position(Anchor.OFFSET, 0);

    enum Anchor {
        OFFSET,
        BEFORE_END,
        TIME
    }

    static Position parse(String text) {
        if (text.equals("start")) {
            return START;
        }
        if (text.matches("end(-\\d{1,18})?")) {
            return new Position(Anchor.BEFORE_END, text.equals("end") ? 0 : Long.parseLong(text.substring(4)));
        }
        if (text.matches("\\d{1,18}")) {
            return new Position(Anchor.OFFSET, Long.parseLong(text));
        }
        try {
            Instant time = Units.isDuration(text)
                    ? Instant.now().minus(Units.parseDuration(text))
                    : OffsetDateTime.parse(text).toInstant();
            // The protocol gives negative times other meanings.
            return new Position(Anchor.TIME, Math.max(0, time.toEpochMilli()));
        } catch (DateTimeParseException | ArithmeticException e) {
            throw new TypeConversionException("'" + text + "' is not a position. Write " + FORMS + ".");
        }
    }

    /** The offset in each partition, brought within what the partition holds. */
    Map<TopicPartition, Long> resolve(Admin admin, Collection<TopicPartition> partitions) {
        Map<TopicPartition, Long> starts = Lookup.offsets(admin, partitions, OffsetSpec.earliest());
        Map<TopicPartition, Long> offsets = Lookup.offsets(admin, partitions, OffsetSpec.latest());
        Map<TopicPartition, Long> byTime =
                anchor == Anchor.TIME ? Lookup.offsets(admin, partitions, OffsetSpec.forTimestamp(value)) : Map.of();
        offsets.replaceAll((id, end) -> {
            long wanted = switch (anchor) {
                case OFFSET -> value;
                case BEFORE_END -> end - value;
                case TIME -> byTime.getOrDefault(id, -1L) < 0 ? end : byTime.getOrDefault(id, end);
            };
            return Math.max(Objects.requireNonNull(starts.get(id)), Math.min(wanted, end));
        });
        return offsets;
    }
}
