package dev.klamm.ops.plan;

import static java.util.stream.Collectors.toMap;

import dev.klamm.ops.plan.ReassignmentPlan.Move;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.apache.kafka.common.TopicPartition;

/**
 * A plan being carried out. The controller does the moving, so an abandoned run loses nothing: {@link #resume}
 * continues it from any process, and removes its throttle at the end. Not thread-safe.
 */
public final class PlanRun {
    /** Under half of a gigabit link, and still 180 GB an hour for each broker. */
    public static final long DEFAULT_BYTES_PER_SECOND = 50L << 20;

    /** How long brokers' metadata may take to show what the controller has done. */
    private static final long METADATA_TIMEOUT_MS = 10_000;
    /** A rate measured over less time than this is mostly the throttle's first burst. */
    private static final long MIN_RATE_WINDOW_MS = 5000;

    private final ClusterAdmin cluster;
    private final List<Move> moves;
    private final List<TopicPartition> elections;
    private final long bytesPerSecond;

    private OptionalLong firstPollMs = OptionalLong.empty();
    private long bytesCopiedAtFirstPoll;
    private long lastMovingMs;

    private PlanRun(ClusterAdmin cluster, List<Move> moves, List<TopicPartition> elections, long bytesPerSecond) {
        this.cluster = cluster;
        this.moves = moves;
        this.elections = elections;
        this.bytesPerSecond = bytesPerSecond;
    }

    /**
     * Throttles, and starts every move. If the cluster refuses one, the others are cancelled.
     *
     * @param bytesPerSecond what each broker may send, and receive, for the moves; 0 for no limit
     * @throws BadPlanException if the cluster has changed since the plan was made
     */
    public static PlanRun start(ClusterAdmin cluster, ReassignmentPlan plan, long bytesPerSecond) {
        ClusterLayout layout = cluster.layout();
        ReassignmentPlanner.refuseWhileMoving(layout);
        Map<TopicPartition, ClusterLayout.Partition> partitions = byId(layout);
        for (Move move : plan.moves()) {
            ClusterLayout.Partition now = partitions.get(move.partition());
            if (now == null || !now.replicas().equals(move.from())) {
                throw new BadPlanException(move.partition() + " has changed since the plan was made. Plan again.");
            }
        }
        var run = new PlanRun(cluster, plan.moves(), plan.elections(), bytesPerSecond);
        try {
            ReassignmentThrottle.set(cluster, layout, plan.moves(), bytesPerSecond);
            if (!plan.moves().isEmpty()) {
                cluster.reassign(plan.moves().stream().collect(toMap(Move::partition, Move::to)));
            }
        } catch (RuntimeException refusal) {
            try {
                run.cancel();
            } catch (RuntimeException e) {
                refusal.addSuppressed(e);
            }
            throw refusal;
        }
        return run;
    }

    /** Takes over the moves under way, whoever started them. With none, the first poll removes a leftover throttle. */
    public static PlanRun resume(ClusterAdmin cluster) {
        List<Move> moves = movesUnderWay(cluster.layout());
        return new PlanRun(cluster, moves, moves.stream().map(Move::partition).toList(), 0);
    }

    /**
     * The reassignments in progress. A new replica that is already in sync has nothing to copy, so it counts as old.
     */
    public static List<Move> movesUnderWay(ClusterLayout layout) {
        List<Move> moves = new ArrayList<>();
        for (ClusterLayout.Partition partition : layout.partitions()) {
            if (partition.isMoving()) {
                List<Integer> from = partition.replicas().stream()
                        .filter(id -> partition.isr().contains(id)
                                || !partition.target().contains(id))
                        .toList();
                moves.add(new Move(partition.id(), from, partition.target(), partition.bytes()));
            }
        }
        return moves;
    }

    /** How long the moves take at a rate, which is decided by the broker with the most to receive or to send. */
    public static OptionalLong estimateMs(List<Move> moves, long bytesPerSecond) {
        Map<Integer, Long> sent = new HashMap<>();
        Map<Integer, Long> received = new HashMap<>();
        for (Move move : moves) {
            for (int id : move.added()) {
                received.merge(id, move.partitionBytes(), Long::sum);
                move.from().stream()
                        .findFirst()
                        .ifPresent(leader -> sent.merge(leader, move.partitionBytes(), Long::sum));
            }
        }
        long most = Math.max(
                sent.values().stream().reduce(0L, Math::max),
                received.values().stream().reduce(0L, Math::max));
        return bytesPerSecond == 0 ? OptionalLong.empty() : OptionalLong.of((long) (1000.0 * most / bytesPerSecond));
    }

    public List<Move> moves() {
        return moves;
    }

    /** Changes the throttle rate, where 0 means no limit, and returns the run to use from now on. */
    public PlanRun throttled(long newBytesPerSecond) {
        ReassignmentThrottle.set(cluster, cluster.layout(), moves, newBytesPerSecond);
        return new PlanRun(cluster, moves, elections, newBytesPerSecond);
    }

    /**
     * Reads the progress, and once the moves are over, removes the throttle and elects the leaders. Call it about once
     * a second until the run has ended, also after a call that failed.
     *
     * @param nowMs from a monotonic clock
     */
    public PlanProgress poll(long nowMs) {
        ClusterLayout layout = cluster.layout();
        Map<TopicPartition, ClusterLayout.Partition> partitions = byId(layout);
        List<TopicPartition> notAtTarget = new ArrayList<>();
        int moving = 0;
        long bytes = 0;
        long bytesLeft = 0;
        for (Move move : moves) {
            ClusterLayout.Partition now = partitions.get(move.partition());
            bytes += move.bytesToCopy();
            if (now != null && now.isMoving()) {
                moving++;
                bytesLeft += bytesLeft(move, now);
            } else if (now == null || !now.replicas().equals(move.to())) {
                notAtTarget.add(move.partition());
            }
        }
        if (firstPollMs.isEmpty()) {
            firstPollMs = OptionalLong.of(nowMs);
            bytesCopiedAtFirstPoll = bytes - bytesLeft;
            lastMovingMs = nowMs;
        }
        if (moving > 0) {
            lastMovingMs = nowMs;
        }
        boolean ended = moving == 0 && (notAtTarget.isEmpty() || nowMs - lastMovingMs >= METADATA_TIMEOUT_MS);
        if (ended) {
            removeThrottleUnlessInUse(layout);
            if (!elections.isEmpty()) {
                cluster.electPreferred(elections);
            }
        }
        return new PlanProgress(
                moves.size() - moving - notAtTarget.size(),
                moves.size(),
                bytes - bytesLeft,
                bytes,
                remainingMs(nowMs, bytes, bytesLeft),
                ended,
                ended ? List.copyOf(notAtTarget) : List.of());
    }

    /** Cancels the moves that have not ended, and removes the throttle. */
    public void cancel() {
        List<TopicPartition> ours = moves.stream().map(Move::partition).toList();
        if (!ours.isEmpty()) {
            cluster.cancel(ours);
        }
        removeThrottleUnlessInUse(cluster.layout());
    }

    /** The throttle stays while any partition is moving, or moves that someone else started would run unthrottled. */
    private void removeThrottleUnlessInUse(ClusterLayout layout) {
        if (layout.partitions().stream().noneMatch(ClusterLayout.Partition::isMoving)) {
            ReassignmentThrottle.remove(cluster, layout);
        }
    }

    /** Scaled to the partition's size at planning, so that the total does not grow while producers write. */
    private static long bytesLeft(Move move, ClusterLayout.Partition now) {
        long left = 0;
        for (int id : move.added()) {
            if (!now.isr().contains(id) && now.bytes() > 0) {
                double copied = Math.min(1, (double) now.bytesByBroker().getOrDefault(id, 0L) / now.bytes());
                left += Math.round(move.partitionBytes() * (1 - copied));
            }
        }
        return left;
    }

    private OptionalLong remainingMs(long nowMs, long bytes, long bytesLeft) {
        long elapsedMs = nowMs - firstPollMs.orElse(nowMs);
        long copiedSince = bytes - bytesLeft - bytesCopiedAtFirstPoll;
        if (bytesLeft == 0) {
            return OptionalLong.of(0);
        }
        if (elapsedMs >= MIN_RATE_WINDOW_MS) {
            return copiedSince > 0
                    ? OptionalLong.of((long) ((double) elapsedMs * bytesLeft / copiedSince))
                    : OptionalLong.empty();
        }
        return estimateMs(moves, bytesPerSecond).stream()
                .map(wholeMs -> (long) ((double) wholeMs * bytesLeft / bytes))
                .findAny();
    }

    private static Map<TopicPartition, ClusterLayout.Partition> byId(ClusterLayout layout) {
        return layout.partitions().stream().collect(toMap(ClusterLayout.Partition::id, partition -> partition));
    }
}
