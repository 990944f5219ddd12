package dev.klamm.dashboard.plans;

import dev.klamm.dashboard.client.ClusterClient;
import dev.klamm.dashboard.client.ConfigClient;
import dev.klamm.dashboard.client.PlacementClient;
import dev.klamm.http.HttpCall;
import dev.klamm.http.HttpError;
import dev.klamm.http.Listing;
import dev.klamm.http.Page;
import dev.klamm.http.Route;
import dev.klamm.http.RouteAccess;
import dev.klamm.ops.PartitionName;
import dev.klamm.ops.plan.BadPlanException;
import dev.klamm.ops.plan.PlanRun;
import dev.klamm.ops.plan.ReassignmentPlan;
import dev.klamm.ops.plan.ReassignmentPlanner;
import dev.klamm.ops.plan.ReassignmentPlanner.Racks;
import dev.klamm.zookeeper.EnsembleAdmin;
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
    private static final int MAX_QUEUED_TASKS = 32;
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
        static Move of(ReassignmentPlan.Move move) {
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
            List<ReassignmentPlan.BrokerChange> brokers,
            int replicasToCopy,
            long bytesToCopy,
            long bytesPerSecond,
            @Nullable Double estimateSeconds,
            @Nullable String warning) {}

    private record NewRun(
            List<Move> moves,
            List<PartitionName> elections,
            @Nullable Long bytesPerSecond) {}

    private record RunChange(@Nullable Long bytesPerSecond) {}

    /** Null cancels all reassignments. */
    private record Cancellation(@Nullable List<PartitionName> partitions) {}

    private final Context context;
    private final PeerClusterAdmin cluster;
    private final EnsembleAdmin ensemble;
    private final PlanRunner runner;
    private final WorkerExecutor planThread;
    private int queuedTasks;
    private boolean polling;

    public PlanRoutes(Context context, ClusterClient client, EnsembleAdmin ensemble) {
        this.context = context;
        this.ensemble = ensemble;
        cluster = new PeerClusterAdmin(context, client, new PlacementClient(client), new ConfigClient(client));
        runner = new PlanRunner(cluster);
        planThread =
                context.owner().createSharedWorkerExecutor("klamm-plans", 1, LONGEST_TASK_MINUTES, TimeUnit.MINUTES);
    }

    public List<Route> routes() {
        return List.of(
                Route.get("/reassignments", RouteAccess.DESCRIBE_PLACEMENT, this::moves),
                Route.action("/reassignments/cancel", RouteAccess.RUN_PLAN, this::cancel),
                Route.post("/plans/preview", RouteAccess.DESCRIBE_PLACEMENT, this::preview),
                Route.get("/plans/run", RouteAccess.DESCRIBE_PLACEMENT, call -> callOnPlanThread(runner::status)),
                Route.create("/plans/run", RouteAccess.RUN_PLAN, this::start),
                Route.patch("/plans/run", RouteAccess.RUN_PLAN, this::change));
    }

    private Future<Page<Move>> moves(HttpCall call) {
        var pager = MOVES.pager(call);
        return callOnPlanThread(() -> {
            List<ReassignmentPlan.Move> moves =
                    cluster.isMoving() ? PlanRun.movesUnderWay(cluster.layout()) : List.of();
            return pager.apply(moves.stream().map(Move::of));
        });
    }

    private Future<?> cancel(HttpCall call) {
        List<PartitionName> partitions = call.body(Cancellation.class).partitions();
        if (partitions == null) {
            return runOnPlanThread(runner::cancelAll);
        }
        return runOnPlanThread(() -> runner.cancel(
                partitions.stream().map(PartitionName::id).distinct().toList()));
    }

    private Future<Preview> preview(HttpCall call) {
        Query query = call.body(Query.class);
        List<Integer> drained = query.brokers();
        if (query.goal() != Goal.DRAIN || drained == null) {
            return preview(query, null);
        }
        return ensemble.describe()
                .compose(zooKeeper ->
                        preview(query, zooKeeper.warningOnDraining(drained).orElse(null)));
    }

    private Future<Preview> preview(Query query, @Nullable String warning) {
        long rate = rateOf(query.bytesPerSecond());
        Racks racks = Boolean.TRUE.equals(query.shareRacks()) ? Racks.MAY_SHARE : Racks.KEEP_APART;
        return callOnPlanThread(() -> {
            ReassignmentPlan plan = switch (query.goal()) {
                case REBALANCE -> ReassignmentPlanner.rebalance(cluster.layout());
                case DRAIN ->
                    ReassignmentPlanner.drain(
                            cluster.layout(), Set.copyOf(HttpCall.required("brokers", query.brokers())), racks);
                case SET_REPLICAS ->
                    ReassignmentPlanner.setReplicas(
                            cluster.layout(),
                            HttpCall.required("topic", query.topic()),
                            HttpCall.required("replicas", query.replicas()),
                            racks);
            };
            return new Preview(
                    plan.moves().stream().map(Move::of).toList(),
                    plan.elections().stream().map(PartitionName::of).toList(),
                    plan.brokers(),
                    plan.replicasToCopy(),
                    plan.bytesToCopy(),
                    rate,
                    PlanRunner.seconds(PlanRun.estimateMs(plan.moves(), rate)),
                    warning);
        });
    }

    private Future<PlanRunner.Status> start(HttpCall call) {
        NewRun body = call.body(NewRun.class);
        long rate = rateOf(body.bytesPerSecond());
        if (body.moves().stream().map(Move::id).distinct().count()
                < body.moves().size()) {
            throw HttpError.badRequest("A partition has two moves.", "Send the moves of one preview.");
        }
        var plan = new ReassignmentPlan(
                body.moves().stream()
                        .map(move -> new ReassignmentPlan.Move(
                                move.id(), move.from(), move.to(), Math.max(0, move.partitionBytes())))
                        .toList(),
                body.elections().stream().map(PartitionName::id).distinct().toList(),
                List.of());
        return callOnPlanThread(() -> runner.start(plan, rate)).andThen(outcome -> keepPolling());
    }

    private Future<?> change(HttpCall call) {
        Long given = call.body(RunChange.class).bytesPerSecond();
        Long rate = given == null ? null : rateOf(given);
        return runOnPlanThread(() -> runner.change(rate)).andThen(outcome -> keepPolling());
    }

    private void keepPolling() {
        if (!polling) {
            polling = true;
            context.owner()
                    .setTimer(
                            POLL_MS,
                            timer -> planThread
                                    .executeBlocking(runner::poll, false)
                                    .onComplete(more -> {
                                        polling = false;
                                        if (more.failed() || more.result()) {
                                            keepPolling();
                                        }
                                    }));
        }
    }

    private Future<?> runOnPlanThread(Runnable task) {
        return callOnPlanThread(Executors.callable(task));
    }

    private <T> Future<T> callOnPlanThread(Callable<T> task) {
        if (queuedTasks == MAX_QUEUED_TASKS) {
            throw HttpError.Kind.TOO_MANY_REQUESTS.because(
                    "Many requests about plans are waiting.", "Try again in a moment.");
        }
        queuedTasks++;
        return planThread
                .executeBlocking(task, false)
                .andThen(done -> queuedTasks--)
                .recover(cause -> Future.failedFuture(cause instanceof BadPlanException bad ? refusalOf(bad) : cause));
    }

    private static HttpError refusalOf(BadPlanException bad) {
        return HttpError.Kind.CONFLICT.because(
                Objects.toString(bad.getMessage()),
                bad.tooFewRacks() ? "Or allow replicas to share a rack, with shareRacks." : "Nothing was changed.");
    }

    private static long rateOf(@Nullable Long given) {
        if (given != null && given < 0) {
            throw HttpError.badRequest("bytesPerSecond is negative.", "Give a rate, or 0 for no limit.");
        }
        return given == null ? PlanRun.DEFAULT_BYTES_PER_SECOND : given;
    }
}
