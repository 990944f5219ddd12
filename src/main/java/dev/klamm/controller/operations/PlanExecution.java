package dev.klamm.controller.operations;

import dev.klamm.controller.channel.ReplicaSizes;
import dev.klamm.controller.mirror.MirroredPartition;
import dev.klamm.controller.mirror.PlanStore;
import dev.klamm.controller.mirror.ZooKeeperMirror;
import dev.klamm.controller.rules.ReplicaState;
import dev.klamm.controller.rules.ThrottleRules;
import dev.klamm.controller.term.ControllerContext;
import dev.klamm.controller.term.LiveBroker;
import dev.klamm.loop.Loop;
import dev.klamm.ops.plan.ReassignmentPlan.Move;
import dev.klamm.protocol.Plans;
import dev.klamm.zookeeper.ZooKeeperClient;
import dev.klamm.zookeeper.znode.PlanZnode;
import dev.klamm.zookeeper.znode.TopicZnode;
import io.vertx.core.Future;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Carries out the stored plan: sets its throttle, begins its moves, and once they are over elects the leaders, puts the
 * earlier throttles back and stores the outcome. Each step follows from what is stored and can be repeated, so a new
 * controller goes on where the last one stopped.
 */
final class PlanExecution {
    private static final Logger LOG = LoggerFactory.getLogger(PlanExecution.class);
    private static final long TICK_MS = 1000;
    /** Brokers learn of a throttle by their watches. Until then, a move would copy at full speed. */
    private static final long THROTTLE_DELAY_MS = 300;
    /** A preferred leader that is in sync may still be unable to lead, as while its disk hangs. */
    private static final long LONGEST_ELECTION_MS = 5000;

    private final ControllerContext context;
    private final ZooKeeperMirror mirror;
    private final PlanStore store;
    private final ReassignmentWriter writer;
    private final PlanThrottle throttle;
    private final ReplicaSizes sizes;
    private final PlanPace pace = new PlanPace();
    private List<MirroredPartition> electionsDue = List.of();
    private OptionalLong electingSinceMs = OptionalLong.empty();
    private Loop.@Nullable Timer nextTick;
    /** Whether the latest round has set or taken back only a part of the throttle. */
    private boolean throttleUnfinished;
    /** Whether the throttle was set less than {@link #THROTTLE_DELAY_MS} ago. */
    private boolean awaitingThrottle;

    private boolean closed;

    PlanExecution(ControllerContext context, ZooKeeperClient zookeeper, PlanStore store, ReassignmentWriter writer) {
        this.context = context;
        this.mirror = context.mirror();
        this.store = store;
        this.writer = writer;
        this.throttle = new PlanThrottle(context, zookeeper);
        this.sizes = new ReplicaSizes(context);
    }

    Future<Void> advance() {
        PlanZnode plan = store.running().orElse(null);
        throttleUnfinished = false;
        if (plan == null || closed) {
            stopTicking();
            return closed || !store.hasZnode() ? Future.succeededFuture() : removeLeftovers();
        }
        if (nextTick == null) {
            tick();
        }
        if (plan.cancelled()) {
            return takeBack().compose(done -> endIfOver(plan));
        }
        if (!plan.throttled()) {
            return setThrottle(plan);
        }
        return awaitingThrottle ? Future.succeededFuture() : beginMoves(moves()).compose(done -> endIfOver(plan));
    }

    /** Whether a change of the throttle is still on its way to the brokers. */
    boolean isAwaitingThrottle() {
        return throttleUnfinished || awaitingThrottle;
    }

    List<MirroredPartition> takeElectionsDue() {
        List<MirroredPartition> due = electionsDue;
        electionsDue = List.of();
        return due;
    }

    Plans.Response describe() {
        PlanZnode plan = store.latest().orElse(null);
        boolean othersMove = !mirror.moving().isEmpty();
        if (plan == null) {
            return response(
                    Plans.Status.withoutPlan(othersMove ? Plans.State.UNATTENDED : Plans.State.NONE),
                    Plans.Progress.NONE);
        }
        Plans.Progress outcome = plan.outcome();
        if (outcome != null) {
            boolean cancelled = plan.cancelled() || (outcome.movesDone() == 0 && outcome.moves() > 0);
            Plans.State ended = cancelled ? Plans.State.CANCELLED : Plans.State.DONE;
            return response(statusOf(plan, othersMove ? Plans.State.UNATTENDED : ended, -1, null), outcome);
        }
        PlanMoves moves = moves();
        Plans.Progress progress = moves.progress(mirror, sizes);
        Optional<String> blocked = missingBroker(moves);
        long remainingMs = blocked.isPresent()
                ? -1
                : pace.remainingMs(context.loop().nowMs(), moves, progress, plan.bytesPerSecond());
        String warning = blocked.or(() -> otherRate(plan, moves)).orElse(null);
        return response(statusOf(plan, Plans.State.RUNNING, remainingMs, warning), progress);
    }

    void close() {
        closed = true;
        stopTicking();
    }

    /** A throttle outlives its plan only if the plan's znode is malformed, or was restored from a copy. */
    private Future<Void> removeLeftovers() {
        return onceFinished(throttle.restoreSome(), store::removeParts);
    }

    /** Goes on if the step has finished its change of the throttle. Otherwise the next round repeats the step. */
    private Future<Void> onceFinished(Future<Boolean> step, Supplier<Future<Void>> next) {
        return step.compose(finished -> {
            if (finished) {
                return next.get();
            }
            throttleUnfinished = true;
            context.wake().run();
            return Future.succeededFuture();
        });
    }

    private Future<Void> setThrottle(PlanZnode plan) {
        pace.reset();
        boolean needed = plan.bytesPerSecond() != Plans.NO_RATE
                && store.moves().stream().anyMatch(move -> !move.added().isEmpty());
        PlanZnode throttled = plan.withRate(plan.bytesPerSecond(), true);
        if (!needed) {
            return store.update(throttled).compose(stored -> advance());
        }
        return onceFinished(throttle.setSome(plan, store.moves()), () -> {
            awaitingThrottle = true;
            context.loop().schedule(THROTTLE_DELAY_MS, () -> {
                awaitingThrottle = false;
                context.wake().run();
            });
            return store.update(throttled);
        });
    }

    /** A topic's next moves begin once half of the earlier ones are over, so that its znode is not written for each. */
    private Future<Void> beginMoves(PlanMoves moves) {
        Map<String, Integer> underWay = new HashMap<>();
        moves.moving().forEach(move -> underWay.merge(move.partition().topic(), 1, Integer::sum));
        underWay.replaceAll((topic, count) ->
                count > ReassignmentWriter.MAX_MOVES_PER_TOPIC / 2 ? ReassignmentWriter.MAX_MOVES_PER_TOPIC : count);
        Map<MirroredPartition, List<Integer>> targets = new LinkedHashMap<>();
        Set<TopicPartition> begun = new HashSet<>();
        for (Move move : moves.waiting()) {
            MirroredPartition partition = mirror.livePartition(move.partition());
            if (partition == null
                    || !partition.replicas().equals(TopicZnode.Replicas.of(move.from()))
                    || move.added().stream().anyMatch(mirror::isCordoned)) {
                begun.add(move.partition()); // By an earlier controller, or else it is diverted.
            } else if (underWay.getOrDefault(partition.topic().name(), 0) < ReassignmentWriter.MAX_MOVES_PER_TOPIC
                    && writer.check(move.partition(), move.to()).isEmpty()) {
                underWay.merge(partition.topic().name(), 1, Integer::sum);
                targets.put(partition, move.to());
                begun.add(move.partition());
            }
        }
        // The moves come first: one that is marked as begun and has not would count as taken back.
        return reassign(targets).compose(stored -> store.markBegun(begun));
    }

    /** The marks come first, since an earlier controller may have begun a move that is still marked as waiting. */
    private Future<Void> takeBack() {
        Set<TopicPartition> waiting =
                moves().waiting().stream().map(Move::partition).collect(Collectors.toSet());
        return store.markBegun(waiting).compose(marked -> {
            Map<MirroredPartition, List<Integer>> origins = new LinkedHashMap<>();
            for (MirroredPartition partition : moves().movingPartitions(mirror)) {
                origins.put(partition, partition.replicas().origin());
            }
            return reassign(origins);
        });
    }

    private Future<Void> reassign(Map<MirroredPartition, List<Integer>> targets) {
        return targets.isEmpty() ? Future.succeededFuture() : writer.advance(targets, Map.of());
    }

    private Future<Void> endIfOver(PlanZnode plan) {
        PlanMoves moves = moves();
        // A cancelled plan does not wait for an adopted move that was itself on its way back.
        if (!(plan.cancelled() || moves.unfinished().isEmpty()) || awaitsElections(plan, moves)) {
            return Future.succeededFuture();
        }
        Plans.Progress outcome = moves.progress(mirror, sizes);
        return onceFinished(throttle.restoreSome(), () -> end(plan, outcome));
    }

    private Future<Void> end(PlanZnode plan, Plans.Progress outcome) {
        return store.update(plan.endedWith(outcome)).compose(ended -> {
            LOG.info("The plan has ended, with {} of its {} moves done.", outcome.movesDone(), outcome.moves());
            return advance();
        });
    }

    private boolean awaitsElections(PlanZnode plan, PlanMoves moves) {
        Set<TopicPartition> wanted = new LinkedHashSet<>();
        store.parts().forEach(part -> wanted.addAll(part.elections()));
        moves.diverted().forEach(move -> wanted.remove(move.partition()));
        if (plan.cancelled()) {
            wanted.retainAll(moves.done().stream().map(Move::partition).collect(Collectors.toSet()));
        }
        long nowMs = context.loop().nowMs();
        if (nowMs - electingSinceMs.orElse(nowMs) >= LONGEST_ELECTION_MS) {
            return false;
        }
        electionsDue = wanted.stream()
                .flatMap(name -> Stream.ofNullable(mirror.livePartition(name)))
                .filter(PlanExecution::awaitsPreferredLeader)
                .toList();
        if (!electionsDue.isEmpty() && electingSinceMs.isEmpty()) {
            electingSinceMs = OptionalLong.of(nowMs);
            context.wake().run();
        }
        return !electionsDue.isEmpty();
    }

    private static boolean awaitsPreferredLeader(MirroredPartition partition) {
        return !partition.replicas().isMoving()
                && partition.replicas().all().stream()
                        .limit(1)
                        .anyMatch(first -> partition.state().leader() != first
                                && partition.state().isr().contains(first));
    }

    private void tick() {
        sizes.measure(moves().movingPartitions(mirror));
        nextTick = context.loop().schedule(TICK_MS, () -> {
            pace.observe(context.loop().nowMs(), moves().progress(mirror, sizes));
            tick();
            context.wake().run();
        });
    }

    private void stopTicking() {
        if (nextTick != null) {
            nextTick.cancel();
            nextTick = null;
            sizes.clear();
            electingSinceMs = OptionalLong.empty();
        }
    }

    private Optional<String> missingBroker(PlanMoves moves) {
        return moves.unfinished().stream()
                .flatMap(move -> move.added().stream())
                .filter(id -> {
                    LiveBroker broker = context.brokers().get(id);
                    return broker == null || broker.state() == ReplicaState.SUSPECT;
                })
                .findFirst()
                .map(id -> "Moves wait for broker " + id + ", which is down. Start it, or take them back.");
    }

    private Optional<String> otherRate(PlanZnode plan, PlanMoves moves) {
        if (plan.bytesPerSecond() == Plans.NO_RATE || !plan.throttled() || isAwaitingThrottle()) {
            return Optional.empty();
        }
        return ThrottleRules.ofBrokers(moves.unfinished(), plan.bytesPerSecond()).entrySet().stream()
                .filter(rates -> !mirror.settingsOf(Integer.parseInt(rates.getKey()))
                        .entrySet()
                        .containsAll(rates.getValue().entrySet()))
                .findFirst()
                .map(
                        rates -> "The throttle of broker " + rates.getKey()
                                + " was changed after the plan set it, and applies instead. Set the plan's again to overrule it.");
    }

    private PlanMoves moves() {
        return PlanMoves.of(store.parts(), mirror);
    }

    private Plans.Response response(Plans.Status status, Plans.Progress progress) {
        return new Plans.Response(Errors.NONE.code(), "", status, progress, mirror.cordons());
    }

    private static Plans.Status statusOf(
            PlanZnode plan, Plans.State state, long remainingMs, @Nullable String warning) {
        return new Plans.Status(
                plan.id(), Plans.Status.idOf(state), plan.startedMs(), plan.bytesPerSecond(), remainingMs, warning);
    }
}
