package dev.klamm.controller.operations;

import dev.klamm.controller.channel.ReplicaSizes;
import dev.klamm.controller.mirror.MirroredPartition;
import dev.klamm.controller.mirror.ZooKeeperMirror;
import dev.klamm.ops.plan.ReassignmentPlan.Move;
import dev.klamm.protocol.Plans;
import dev.klamm.zookeeper.znode.PlanPartZnode;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** How a plan's moves stand at one moment. It follows from what is stored, so every controller finds the same. */
record PlanMoves(List<Move> waiting, List<Move> moving, List<Move> done, List<Move> diverted) {
    private static final int MAX_DIVERTED_NAMED = 100;

    static PlanMoves of(Collection<PlanPartZnode> parts, ZooKeeperMirror mirror) {
        var moves = new PlanMoves(new ArrayList<>(), new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
        for (PlanPartZnode part : parts) {
            for (Move move : part.moves()) {
                MirroredPartition partition = mirror.livePartition(move.partition());
                if (part.waiting().contains(move.partition())) {
                    moves.waiting.add(move);
                } else if (partition == null || !partition.replicas().target().equals(move.to())) {
                    moves.diverted.add(move);
                } else {
                    (partition.replicas().isMoving() ? moves.moving : moves.done).add(move);
                }
            }
        }
        return moves;
    }

    List<Move> unfinished() {
        return Stream.concat(waiting.stream(), moving.stream()).toList();
    }

    List<MirroredPartition> movingPartitions(ZooKeeperMirror mirror) {
        return moving.stream().map(move -> partitionOf(move, mirror)).toList();
    }

    Plans.Progress progress(ZooKeeperMirror mirror, ReplicaSizes sizes) {
        long copied = bytesOf(done);
        for (Move move : moving) {
            copied += copiedOf(move, partitionOf(move, mirror), sizes);
        }
        return new Plans.Progress(
                waiting.size() + moving.size() + done.size() + diverted.size(),
                done.size(),
                diverted.size(),
                bytesOf(waiting) + bytesOf(moving) + bytesOf(done) + bytesOf(diverted),
                copied,
                diverted.stream()
                        .limit(MAX_DIVERTED_NAMED)
                        .map(move -> Plans.Partition.of(move.partition()))
                        .toList());
    }

    static long bytesOf(List<Move> moves) {
        return moves.stream().mapToLong(Move::bytesToCopy).sum();
    }

    /** Scaled to the partition's size at planning, so that the total does not grow while producers write. */
    private static long copiedOf(Move move, MirroredPartition partition, ReplicaSizes sizes) {
        long whole = sizes.of(move.partition(), partition.state().leader());
        long copied = 0;
        for (int id : move.added()) {
            if (partition.state().isr().contains(id)) {
                copied += move.partitionBytes();
            } else if (whole > 0) {
                copied += Math.round(move.partitionBytes()
                        * Math.min(1, (double) sizes.of(move.partition(), id) / whole));
            }
        }
        return copied;
    }

    private static MirroredPartition partitionOf(Move move, ZooKeeperMirror mirror) {
        return Objects.requireNonNull(mirror.livePartition(move.partition()));
    }
}
