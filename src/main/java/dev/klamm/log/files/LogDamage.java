package dev.klamm.log.files;

import static java.util.Objects.requireNonNullElse;

import dev.klamm.log.io.CheckpointFile;
import dev.klamm.log.segment.Segment;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.CorruptRecordException;
import org.apache.kafka.common.errors.KafkaStorageException;
import org.jspecify.annotations.Nullable;

/**
 * The segments of one log that need a check or a repair, with the offsets that they are known to lack. A reader that
 * meets damage only raises a suspicion. The repair then checks the whole segment, and records what it finds. Any thread
 * may use this.
 *
 * <p>The offsets are also kept in a file, so that a restart forgets neither a damaged batch nor a missing segment.
 */
public final class LogDamage {
    public static final String FILE = ".klamm-damage";

    private final LogFiles files;
    /** Replaced whole. The list is empty for a suspected segment, and for one that lacks no record. */
    private volatile Map<Segment, List<OffsetSpan>> bySegment = Map.of();

    private volatile boolean beyondRepair;
    private List<OffsetSpan> stored = List.of();

    LogDamage(LogFiles files) {
        this.files = files;
    }

    /** Blocks. What the file of a folder names. A garbled one names nothing, and the next scrub finds the damage. */
    public static List<OffsetSpan> readFrom(Path folder) throws IOException {
        return requireNonNullElse(
                CheckpointFile.read(
                        folder.resolve(FILE),
                        2,
                        fields -> new OffsetSpan(Long.parseLong(fields[0]), Long.parseLong(fields[1]))),
                List.of());
    }

    /** Whether no segment is damaged or suspected. */
    public boolean isEmpty() {
        return bySegment.isEmpty();
    }

    /** The damaged and suspected segments, oldest first. */
    public List<Segment> segments() {
        return bySegment.keySet().stream()
                .sorted(Comparator.comparingLong(Segment::baseOffset))
                .toList();
    }

    /** The offsets that cannot be served, in order. Those below the log's start offset do not count. */
    public List<OffsetSpan> spans() {
        return isEmpty()
                ? List.of()
                : allSpans().stream()
                        .map(span -> span.from(files.startOffset()))
                        .filter(span -> !span.isEmpty())
                        .toList();
    }

    /** The first span that ends past the offset. */
    public @Nullable OffsetSpan firstAfter(long offset) {
        for (OffsetSpan span : spans()) {
            if (span.endOffset() > offset) {
                return span;
            }
        }
        return null;
    }

    public boolean includes(Segment segment) {
        return bySegment.containsKey(segment);
    }

    /** What was last recorded of the segment. */
    public List<OffsetSpan> lackingIn(Segment segment) {
        return bySegment.getOrDefault(segment, List.of());
    }

    /** Whether every other replica has been asked, and none has the records. */
    public boolean isBeyondRepair() {
        return beyondRepair;
    }

    public void setBeyondRepair(boolean beyondRepair) {
        this.beyondRepair = beyondRepair;
    }

    /** What a reader gets in place of damaged records. While there is hope it is an error that clients retry. */
    public ApiException refusal() {
        String report = files.partition() + " is damaged on this broker.";
        return beyondRepair ? new CorruptRecordException(report) : new KafkaStorageException(report);
    }

    /** Has the segment that holds the offset checked. It does not block. */
    public void suspect(long offset) {
        Segment segment = files.segmentsFrom(offset).get(0);
        synchronized (this) {
            if (includes(segment)) {
                return;
            }
            record(segment, List.of());
        }
        files.directory().onDamageSuspected(files.partition());
    }

    /** Replaces what is known of a segment that needs a repair. It does not block. */
    public synchronized void record(Segment segment, List<OffsetSpan> lacking) {
        segment.verifyReadsBelow(Integer.MAX_VALUE);
        Map<Segment, List<OffsetSpan>> next = new HashMap<>(bySegment);
        next.put(segment, List.copyOf(lacking));
        bySegment = next;
    }

    /** For segments that are intact after all, or have left the log. It does not block. */
    public synchronized void forgetIf(Predicate<Segment> test) {
        if (!isEmpty()) {
            Map<Segment, List<OffsetSpan>> next = new HashMap<>(bySegment);
            next.keySet().removeIf(test);
            bySegment = next;
            beyondRepair &= !next.isEmpty();
        }
    }

    /** Blocks. Brings the file up to date. For one thread at a time. */
    public void store() throws IOException {
        List<OffsetSpan> spans = allSpans();
        Path file = files.folder().resolve(FILE);
        if (spans.isEmpty()) {
            Files.deleteIfExists(file);
        } else if (!spans.equals(stored)) {
            CheckpointFile.write(
                    file,
                    spans.stream()
                            .map(span -> span.startOffset() + " " + span.endOffset())
                            .toList());
        }
        stored = spans;
    }

    private List<OffsetSpan> allSpans() {
        return bySegment.values().stream()
                .flatMap(List::stream)
                .sorted(Comparator.comparingLong(OffsetSpan::startOffset))
                .toList();
    }
}
