package dev.klamm.dashboard.plans;

import dev.klamm.controller.PlanRequests;
import dev.klamm.dashboard.client.ClusterClient;
import dev.klamm.dashboard.client.PlacementClient;
import dev.klamm.http.HttpCall;
import dev.klamm.http.HttpError;
import dev.klamm.http.Listing;
import dev.klamm.http.Page;
import dev.klamm.http.Route;
import dev.klamm.http.RouteAccess;
import dev.klamm.ops.PartitionName;
import dev.klamm.ops.plan.BadPlanException;
import dev.klamm.ops.plan.ClusterLayout;
import dev.klamm.ops.plan.ReassignmentPlan;
import dev.klamm.ops.plan.ReassignmentPlanner;
import dev.klamm.ops.plan.ReassignmentPlanner.Racks;
import dev.klamm.protocol.Apis;
import dev.klamm.protocol.Plans;
import dev.klamm.zookeeper.EnsembleAdmin;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.WorkerExecutor;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.internals.Topic;
import org.jspecify.annotations.Nullable;

/** Plans, the moves of replicas between brokers, and cordons. */
public final class PlanRoutes {
    private static final int LONGEST_PATH = 4096;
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
            List<Integer> cordon,
            int replicasToCopy,
            long bytesToCopy,
            long bytesPerSecond,
            @Nullable Double estimateSeconds,
            @Nullable String warning) {}

    private record NewRun(
            List<Move> moves,
            List<PartitionName> elections,
            @Nullable List<Integer> cordon,
            @Nullable Long bytesPerSecond) {}

    private record RunChange(@Nullable Long bytesPerSecond) {}

    /** Null cancels all reassignments. */
    private record Cancellation(@Nullable List<PartitionName> partitions) {}

    private record Cordons(List<Plans.Cordon> cordons) {}

    /** A null directory stands for the whole broker. */
    private record CordonChange(int broker, @Nullable String directory, boolean cordoned) {}

    private final PlacementClient placement;
    private final LayoutReader layouts;
    private final ControllerPlans controller;
    private final EnsembleAdmin ensemble;
    private final WorkerExecutor planThread;
    private int queuedTasks;

    public PlanRoutes(Context context, ClusterClient client, EnsembleAdmin ensemble) {
        this.ensemble = ensemble;
        placement = new PlacementClient(client);
        layouts = new LayoutReader(client, placement);
        controller = new ControllerPlans(client);
        planThread =
                context.owner().createSharedWorkerExecutor("klamm-plans", 1, LONGEST_TASK_MINUTES, TimeUnit.MINUTES);
    }

    public List<Route> routes() {
        return List.of(
                Route.get("/reassignments", RouteAccess.DESCRIBE_PLACEMENT, this::moves),
                Route.action("/reassignments/cancel", RouteAccess.RUN_PLAN, this::cancel),
                Route.post("/plans/preview", RouteAccess.DESCRIBE_PLACEMENT, this::preview),
                Route.get("/plans/run", RouteAccess.DESCRIBE_PLACEMENT, call -> status()),
                Route.create("/plans/run", RouteAccess.RUN_PLAN, this::start),
                Route.patch("/plans/run", RouteAccess.RUN_PLAN, this::change),
                Route.get("/cordons", RouteAccess.DESCRIBE_CLUSTER, call -> cordons()),
                Route.patch("/cordons", RouteAccess.ALTER_CLUSTER_SETTINGS, this::cordon));
    }

    private Future<Page<Move>> moves(HttpCall call) {
        var pager = MOVES.pager(call);
        return movesUnderWay()
                .compose(moves ->
                        callOnPlanThread(() -> pager.apply(moves.stream().map(Move::of))));
    }

    private Future<RunStatus> status() {
        return controller
                .describe()
                .compose(plan -> isRunning(plan)
                        ? Future.succeededFuture(RunStatus.of(plan))
                        : movesUnderWay().compose(moves -> {
                            if (!moves.isEmpty()) {
                                return Future.succeededFuture(RunStatus.unattended(moves));
                            }
                            // The moves that the controller saw have just ended.
                            return plan.status().state() == Plans.State.UNATTENDED
                                    ? controller.describe().map(RunStatus::of)
                                    : Future.succeededFuture(RunStatus.of(plan));
                        }));
    }

    /** Moves are taken back by Kafka's request, whoever started them. A plan is also told to begin no more. */
    private Future<?> cancel(HttpCall call) {
        List<PartitionName> partitions = call.body(Cancellation.class).partitions();
        if (partitions != null) {
            return placement.cancel(
                    partitions.stream().map(PartitionName::id).distinct().toList());
        }
        return controller
                .describe()
                .compose(plan -> isRunning(plan)
                        ? controller.change(Apis.ALTER_PLAN, Plans.Alter.CANCEL)
                        : Future.succeededFuture(plan))
                .compose(cancelled -> placement.moves())
                .compose(moves -> moves.isEmpty()
                        ? Future.succeededFuture()
                        : placement.cancel(moves.keySet()).mapEmpty());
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
        Function<ClusterLayout, ReassignmentPlan> planner = switch (query.goal()) {
            case REBALANCE -> ReassignmentPlanner::rebalance;
            case DRAIN ->
                layout -> ReassignmentPlanner.drain(
                        layout, Set.copyOf(HttpCall.required("brokers", query.brokers())), racks);
            case SET_REPLICAS ->
                layout -> ReassignmentPlanner.setReplicas(
                        layout,
                        HttpCall.required("topic", query.topic()),
                        HttpCall.required("replicas", query.replicas()),
                        racks);
        };
        return controller
                .describe()
                .compose(latest -> layouts.read()
                        .compose(answers -> callOnPlanThread(() -> previewOf(
                                planner.apply(answers.layout().withCordoned(latest.cordonedBrokers())),
                                rate,
                                warning))));
    }

    private static Preview previewOf(ReassignmentPlan plan, long rate, @Nullable String warning) {
        OptionalLong estimateMs = ReassignmentPlan.estimateMs(plan.moves(), rate);
        return new Preview(
                plan.moves().stream().map(Move::of).toList(),
                plan.elections().stream().map(PartitionName::of).toList(),
                plan.brokers(),
                plan.cordon(),
                plan.replicasToCopy(),
                plan.bytesToCopy(),
                rate,
                estimateMs.isEmpty() ? null : estimateMs.getAsLong() / 1000.0,
                warning);
    }

    private Future<RunStatus> start(HttpCall call) {
        NewRun body = call.body(NewRun.class);
        long rate = rateOf(body.bytesPerSecond());
        var plan = new ReassignmentPlan(
                body.moves().stream()
                        .map(move ->
                                new ReassignmentPlan.Move(move.id(), move.from(), move.to(), move.partitionBytes()))
                        .toList(),
                body.elections().stream().map(PartitionName::id).toList(),
                List.of(),
                Objects.requireNonNullElse(body.cordon(), List.of()));
        if (!Stream.concat(plan.moves().stream().map(ReassignmentPlan.Move::partition), plan.elections().stream())
                .allMatch(partition -> Topic.isValid(partition.topic()))) {
            throw HttpError.badRequest("The plan has a name that no topic can have.", "Send the moves of one preview.");
        }
        plan.cordon().forEach(id -> call.addAuditSubject("Cordon:+" + id));
        return controller
                .change(Apis.START_PLAN, PlanRequests.start(plan, rate))
                .map(RunStatus::of);
    }

    /** With no plan running, it makes one of the moves under way. */
    private Future<Plans.Response> change(HttpCall call) {
        Long given = call.body(RunChange.class).bytesPerSecond();
        long rate = given == null ? Plans.NO_RATE : rateOf(given);
        return controller.describe().compose(plan -> {
            if (isRunning(plan)) {
                return given == null
                        ? Future.succeededFuture(plan)
                        : controller.change(Apis.ALTER_PLAN, new Plans.Alter(false, rate));
            }
            return movesUnderWay()
                    .compose(moves -> moves.isEmpty()
                            ? Future.succeededFuture(plan)
                            : controller.change(Apis.START_PLAN, PlanRequests.adopt(moves, rate)));
        });
    }

    private Future<Cordons> cordons() {
        return controller.describe().map(response -> new Cordons(response.cordons()));
    }

    private Future<?> cordon(HttpCall call) {
        CordonChange change = call.body(CordonChange.class);
        String directory = change.directory();
        if (directory != null && directory.length() > LONGEST_PATH) {
            throw HttpError.badRequest("The directory's path is too long.", "Give one of the broker's log.dirs.");
        }
        call.addAuditSubject("Cordon:" + (change.cordoned() ? "+" : "-") + change.broker()
                + (directory == null ? "" : ":" + directory));
        return controller.change(
                Apis.ALTER_CORDON, new Plans.AlterCordon(change.broker(), directory, change.cordoned()));
    }

    private Future<List<ReassignmentPlan.Move>> movesUnderWay() {
        return layouts.readIfMoving()
                .compose(answers -> answers.isEmpty()
                        ? Future.succeededFuture(List.of())
                        : callOnPlanThread(() -> answers.get().layout().movesUnderWay()));
    }

    private static boolean isRunning(Plans.Response plan) {
        return plan.status().state() == Plans.State.RUNNING;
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
        return given == null ? ReassignmentPlan.DEFAULT_BYTES_PER_SECOND : given;
    }
}
