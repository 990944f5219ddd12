package dev.klamm.dashboard.plans;

import dev.klamm.admin.plan.BadPlanException;
import dev.klamm.admin.plan.Plan;
import dev.klamm.admin.plan.PlanRun;
import dev.klamm.admin.plan.Planner;
import dev.klamm.dashboard.http.Access;
import dev.klamm.dashboard.http.Call;
import dev.klamm.dashboard.http.Listing;
import dev.klamm.dashboard.http.Page;
import dev.klamm.dashboard.http.Refusal;
import dev.klamm.dashboard.http.Route;
import dev.klamm.dashboard.wire.Brokers;
import dev.klamm.dashboard.wire.PartitionName;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.WorkerExecutor;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Plans, and the moves of replicas between brokers. */
public final class PlanRoutes {
    private static final long POLL_MS = 1000;
    private static final int MAX_WAITING = 32;
    private static final long LONGEST_TASK_MINUTES = 10;
    private static final Listing<Move> MOVES = new Listing<Move>(
                    move -> move.id().toString())
            .asGiven("partition")
            .by("partitionBytes", Move::partitionBytes);

    private enum Goal {
        REBALANCE,
        DRAIN,
        SET_REPLICAS
    }

    private record Query(
            Goal goal,
            @Nullable List<Integer> brokers,
            @Nullable String topic,
            @Nullable Integer replicas,
            @Nullable Boolean shareRacks,
            @Nullable Long bytesPerSecond) {}

    private record Move(String topic, int partition, List<Integer> from, List<Integer> to, long partitionBytes) {
        static Move of(Plan.Move move) {
            return new Move(
                    move.partition().topic(),
                    move.partition().partition(),
                    move.from(),
                    move.to(),
                    move.partitionBytes());
        }

        TopicPartition id() {
            return new TopicPartition(topic, partition);
        }
    }

    private record Preview(
            List<Move> moves,
            List<PartitionName> elections,
            List<Plan.BrokerChange> brokers,
            int replicasToCopy,
            long bytesToCopy,
            long bytesPerSecond,
            @Nullable Double estimateSeconds) {}

    private record NewRun(
            List<Move> moves,
            List<PartitionName> elections,
            @Nullable Long bytesPerSecond) {}

    private record RunChange(@Nullable Long bytesPerSecond) {}

    private record Cancellation(@Nullable List<PartitionName> partitions) {}

    private final Context context;
    private final PeerClusterAdmin cluster;
    private final Runner runner;
    private final WorkerExecutor thread;
    private int waiting;
    private boolean polling;

    public PlanRoutes(Context context, Brokers brokers) {
        this.context = context;
        cluster = new PeerClusterAdmin(context, brokers);
        runner = new Runner(cluster);
        thread = context.owner().createSharedWorkerExecutor("klamm-plans", 1, LONGEST_TASK_MINUTES, TimeUnit.MINUTES);
    }

    public List<Route> routes() {
        return List.of(
                Route.get("/reassignments", Access.DESCRIBE_PLACEMENT, this::moves),
                Route.post("/reassignments/cancel", Access.RUN_PLAN, this::cancel)
                        .withoutAnswer(),
                Route.post("/plans/preview", Access.DESCRIBE_PLACEMENT, this::preview),
                Route.get("/plans/run", Access.DESCRIBE_PLACEMENT, call -> inTurn(runner::status)),
                Route.create("/plans/run", Access.RUN_PLAN, this::start),
                Route.patch("/plans/run", Access.RUN_PLAN, this::change));
    }

    private Future<Page<Move>> moves(Call call) {
        var pager = MOVES.pager(call);
        return inTurn(() -> pager.apply(
                cluster.isMoving()
                        ? PlanRun.movesUnderWay(cluster.layout()).stream()
                                .map(Move::of)
                                .toList()
                        : List.of()));
    }

    private Future<?> cancel(Call call) {
        List<PartitionName> partitions = call.body(Cancellation.class).partitions();
        return doInTurn(
                partitions == null
                        ? runner::cancelAll
                        : () -> runner.cancel(partitions.stream()
                                .map(PartitionName::id)
                                .distinct()
                                .toList()));
    }

    private Future<Preview> preview(Call call) {
        Query query = call.body(Query.class);
        long rate = rateOf(query.bytesPerSecond());
        Planner.Racks racks =
                Boolean.TRUE.equals(query.shareRacks()) ? Planner.Racks.MAY_SHARE : Planner.Racks.KEEP_APART;
        return inTurn(() -> {
            Plan plan = switch (query.goal()) {
                case REBALANCE -> Planner.rebalance(cluster.layout());
                case DRAIN ->
                    Planner.drain(cluster.layout(), Set.copyOf(Call.required("brokers", query.brokers())), racks);
                case SET_REPLICAS ->
                    Planner.setReplicas(
                            cluster.layout(),
                            Call.required("topic", query.topic()),
                            Call.required("replicas", query.replicas()),
                            racks);
            };
            return new Preview(
                    plan.moves().stream().map(Move::of).toList(),
                    plan.elections().stream().map(PartitionName::of).toList(),
                    plan.brokers(),
                    plan.replicasToCopy(),
                    plan.bytesToCopy(),
                    rate,
                    Runner.seconds(PlanRun.estimateMs(plan.moves(), rate)));
        });
    }

    private Future<Runner.Status> start(Call call) {
        NewRun body = call.body(NewRun.class);
        long rate = rateOf(body.bytesPerSecond());
        if (body.moves().stream().map(Move::id).distinct().count()
                < body.moves().size()) {
            throw Refusal.badRequest("A partition has two moves.", "Send the moves of one preview.");
        }
        var plan = new Plan(
                body.moves().stream()
                        .map(move ->
                                new Plan.Move(move.id(), move.from(), move.to(), Math.max(0, move.partitionBytes())))
                        .toList(),
                body.elections().stream().map(PartitionName::id).distinct().toList(),
                List.of());
        return inTurn(() -> runner.start(plan, rate)).andThen(outcome -> keepPolling());
    }

    private Future<?> change(Call call) {
        Long given = call.body(RunChange.class).bytesPerSecond();
        Long rate = given == null ? null : rateOf(given);
        return doInTurn(() -> runner.change(rate)).andThen(outcome -> keepPolling());
    }

    private void keepPolling() {
        if (!polling) {
            polling = true;
            context.owner()
                    .setTimer(
                            POLL_MS,
                            timer -> thread.executeBlocking(runner::poll, false).onComplete(more -> {
                                polling = false;
                                if (more.failed() || more.result()) {
                                    keepPolling();
                                }
                            }));
        }
    }

    private Future<?> doInTurn(Runnable task) {
        return inTurn(Executors.callable(task));
    }

    private <T> Future<T> inTurn(Callable<T> task) {
        if (waiting == MAX_WAITING) {
            throw Refusal.Kind.TOO_MANY_REQUESTS.because(
                    "Many requests about plans are waiting.", "Try again in a moment.");
        }
        waiting++;
        return thread.executeBlocking(task, false)
                .andThen(done -> waiting--)
                .recover(cause -> Future.failedFuture(cause instanceof BadPlanException bad ? refusalOf(bad) : cause));
    }

    private static Refusal refusalOf(BadPlanException bad) {
        return Refusal.Kind.CONFLICT.because(
                Objects.toString(bad.getMessage()),
                bad.tooFewRacks() ? "Or allow replicas to share a rack, with shareRacks." : "Nothing was changed.");
    }

    private static long rateOf(@Nullable Long given) {
        if (given != null && given < 0) {
            throw Refusal.badRequest("bytesPerSecond is negative.", "Give a rate, or 0 for no limit.");
        }
        return given == null ? PlanRun.DEFAULT_BYTES_PER_SECOND : given;
    }
}
