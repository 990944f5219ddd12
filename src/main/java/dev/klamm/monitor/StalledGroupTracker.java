package dev.klamm.monitor;

import dev.klamm.monitor.GroupTroubles.NotReady;
import dev.klamm.monitor.GroupTroubles.ShareTrouble;
import dev.klamm.monitor.GroupTroubles.ShareTrouble.Kind;
import dev.klamm.protocol.ShareProgress.Delivery;
import dev.klamm.protocol.ShareProgress.Partition;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Judges the share groups and Streams groups that a sample measures. Does no I/O. Not thread-safe. */
final class StalledGroupTracker {
    /** Longer than a failover, or the creation of a topic, takes. */
    static final long FAULT_MS = 15_000;

    /** Twice the default duration of a lock. */
    static final long FULL_WINDOW_MS = 60_000;

    static final long LOSS_REPORTED_FOR_MS = 3_600_000;

    private static final int MAX_OF_A_KIND = 10;

    private record Subject(Kind kind, String topic, int partition) {}

    /** {@code sinceMs} is when a fault began or a loss last grew, and {@code lastMs} when it was last read. */
    private record Seen(ShareTrouble trouble, long sinceMs, long lastMs) {}

    private record Obstacle(String reason, long sinceMs) {}

    private final Map<String, Map<Subject, Seen>> shares = new HashMap<>();
    private final Map<String, Obstacle> obstacles = new HashMap<>();

    /** Several samples may have the same reading, from {@code readMs}. A fault must last from one reading to another. */
    void onShareGroup(String group, List<Partition> partitions, long readMs, long timeMs) {
        Map<Subject, Seen> before = shares.getOrDefault(group, Map.of());
        Map<Subject, Seen> now = new HashMap<>(before);
        // A loss outlives the leader's count of it, which ends with the group's last member.
        now.values().removeIf(seen -> !seen.trouble.kind().isLoss() || timeMs - seen.sinceMs >= LOSS_REPORTED_FOR_MS);
        for (Partition partition : partitions) {
            for (ShareTrouble trouble : troublesOf(group, partition)) {
                var subject = new Subject(trouble.kind(), partition.topic(), partition.index());
                Seen last = before.get(subject);
                now.put(
                        subject,
                        new Seen(
                                trouble,
                                last != null && continues(last.trouble, trouble) ? last.sinceMs : readMs,
                                readMs));
            }
        }
        shares.compute(group, (id, old) -> now.isEmpty() ? null : now);
    }

    /** {@code obstacle} is null for a group that is ready. */
    void onStreamsGroup(String group, @Nullable String obstacle, long timeMs) {
        obstacles.compute(
                group,
                (id, last) -> obstacle == null ? null : new Obstacle(obstacle, last == null ? timeMs : last.sinceMs));
    }

    void retain(Predicate<String> groups) {
        shares.keySet().removeIf(groups.negate());
        obstacles.keySet().removeIf(groups.negate());
    }

    /** One for each group and kind: that of the partition with the most records. */
    List<ShareTrouble> shareTroubles(long timeMs) {
        List<ShareTrouble> worst = new ArrayList<>();
        for (Kind kind : Kind.values()) {
            shares.values().stream()
                    .flatMap(ofGroup -> worstOf(ofGroup.values().stream()
                            .filter(seen -> seen.trouble.kind() == kind && isReported(seen, timeMs))
                            .map(Seen::trouble)
                            .toList()))
                    .sorted(Comparator.comparing(ShareTrouble::group))
                    .limit(MAX_OF_A_KIND)
                    .forEach(worst::add);
        }
        return worst;
    }

    List<NotReady> notReady(long timeMs) {
        return obstacles.entrySet().stream()
                .filter(entry -> timeMs - entry.getValue().sinceMs >= FAULT_MS)
                .sorted(Map.Entry.comparingByKey())
                .limit(MAX_OF_A_KIND)
                .map(entry -> new NotReady(entry.getKey(), entry.getValue().reason))
                .toList();
    }

    private static Stream<ShareTrouble> worstOf(List<ShareTrouble> alike) {
        return alike.stream().max(Comparator.comparingLong(ShareTrouble::records)).stream()
                .map(worst -> worst.among(alike.size()));
    }

    private static boolean isReported(Seen seen, long timeMs) {
        Kind kind = seen.trouble.kind();
        return kind.isLoss()
                ? timeMs - seen.sinceMs < LOSS_REPORTED_FOR_MS
                : seen.lastMs - seen.sinceMs >= (kind == Kind.WINDOW_FULL ? FULL_WINDOW_MS : FAULT_MS);
    }

    /** A window that is full and moves belongs to a busy group. */
    private static boolean continues(ShareTrouble last, ShareTrouble next) {
        if (next.kind().isLoss()) {
            return last.records() == next.records();
        }
        return next.kind() != Kind.WINDOW_FULL || last.startOffset() == next.startOffset();
    }

    private static List<ShareTrouble> troublesOf(String group, Partition partition) {
        Delivery delivery = partition.delivery();
        long waiting = Objects.requireNonNullElse(ShareFigures.of(partition).waiting(), 0L);
        List<ShareTrouble> found = new ArrayList<>();
        if (partition.state().missing()) {
            found.add(ShareTrouble.of(Kind.STATE_MISSING, group, partition, 0, null));
        } else if (partition.state().failure() != null) {
            found.add(ShareTrouble.of(
                    Kind.STATE_UNAVAILABLE,
                    group,
                    partition,
                    waiting,
                    partition.state().failure()));
        } else if (delivery.deadLetterFailure() != null) {
            found.add(ShareTrouble.of(
                    Kind.DEAD_LETTERS_FAILING,
                    group,
                    partition,
                    delivery.awaitingDeadLetter(),
                    delivery.deadLetterFailure()));
        } else if (delivery.windowFull() && waiting > 0) {
            found.add(ShareTrouble.of(Kind.WINDOW_FULL, group, partition, waiting, null));
        }
        if (delivery.exhausted() > 0) {
            found.add(ShareTrouble.of(Kind.EXHAUSTED, group, partition, delivery.exhausted(), null));
        }
        if (delivery.deletedUndelivered() > 0) {
            found.add(ShareTrouble.of(Kind.DELETED, group, partition, delivery.deletedUndelivered(), null));
        }
        return found;
    }
}
