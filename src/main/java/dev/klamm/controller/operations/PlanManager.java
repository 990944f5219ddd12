package dev.klamm.controller.operations;

import dev.klamm.controller.channel.ControllerChannelManager;
import dev.klamm.controller.channel.LogEndQueries;
import dev.klamm.controller.mirror.BrokerSettingsReader;
import dev.klamm.controller.mirror.MirroredPartition;
import dev.klamm.controller.mirror.PlanStore;
import dev.klamm.controller.mirror.ZooKeeperMirror;
import dev.klamm.controller.term.ControllerContext;
import dev.klamm.controller.term.RequestInbox;
import dev.klamm.controller.term.RequestInbox.Call;
import dev.klamm.ops.plan.ReassignmentPlan.Move;
import dev.klamm.protocol.Plans;
import dev.klamm.protocol.Plans.Response;
import dev.klamm.zookeeper.ZooKeeperClient;
import dev.klamm.zookeeper.znode.PlanPartZnode;
import dev.klamm.zookeeper.znode.PlanZnode;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.protocol.Errors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A round's work on plans and cordons: checks and stores what is requested, and advances the {@link PlanExecution}. */
public final class PlanManager {
    private static final Logger LOG = LoggerFactory.getLogger(PlanManager.class);
    private static final Future<Optional<Response>> ACCEPTED = Future.succeededFuture(Optional.empty());

    public record Inboxes(
            RequestInbox<Plans.Describe, Response> describes,
            RequestInbox<Plans.Start, Response> starts,
            RequestInbox<Plans.Alter, Response> alters,
            RequestInbox<Plans.AlterCordon, Response> cordons) {}

    private final ControllerContext context;
    private final ZooKeeperMirror mirror;
    private final ControllerChannelManager channels;
    private final Inboxes inboxes;
    private final PlanStore store;
    private final ReassignmentWriter writer;
    private final CordonWriter cordons;
    private final PlanExecution execution;
    /** Changes that are stored, and get their response once they are in force. */
    private final List<Call<?, Response>> accepted = new ArrayList<>();

    public PlanManager(
            ControllerContext context,
            LogEndQueries logEnds,
            ControllerChannelManager channels,
            BrokerSettingsReader brokerSettings,
            Inboxes inboxes) {
        ZooKeeperClient zookeeper = context.writer().zookeeper();
        this.context = context;
        this.mirror = context.mirror();
        this.channels = channels;
        this.inboxes = inboxes;
        this.store = new PlanStore(zookeeper, context.writer());
        this.writer = new ReassignmentWriter(context, logEnds);
        this.cordons = new CordonWriter(context, zookeeper, brokerSettings);
        this.execution = new PlanExecution(context, zookeeper, store, writer);
    }

    /** The partitions that the next decision is to hand to their preferred leaders. */
    public List<MirroredPartition> takeElectionsDue() {
        return execution.takeElectionsDue();
    }

    /** Called after the round's reassignments have advanced. The plan is read only here, so no failover waits for it. */
    public Future<Void> advance() {
        return store.refresh()
                .compose(read -> serve(inboxes.cordons(), cordons::change))
                .compose(served -> serve(inboxes.alters(), this::alter))
                .compose(served -> serve(inboxes.starts(), this::start))
                .compose(served -> execution.advance())
                .map(advanced -> {
                    respond();
                    return null;
                });
    }

    public void refuseAll(Errors error) {
        List<Call<?, Response>> refused = List.copyOf(accepted);
        accepted.clear();
        refused.forEach(call -> call.respond(Response.refusal(error)));
    }

    public void close() {
        execution.close();
    }

    private <Q> Future<Void> serve(RequestInbox<Q, Response> inbox, Function<Q, Future<Optional<Response>>> change) {
        Future<Void> done = Future.succeededFuture();
        for (Call<Q, Response> call : inbox.admit()) {
            done = done.compose(previous -> change.apply(call.request())).map(refusal -> {
                refusal.ifPresentOrElse(call::respond, () -> accepted.add(call));
                return null;
            });
        }
        return done.map(served -> {
            inbox.release();
            return null;
        });
    }

    private void respond() {
        List<Call<?, Response>> due = new ArrayList<>(inboxes.describes().admit());
        inboxes.describes().release();
        if (due.isEmpty() && accepted.isEmpty()) {
            return;
        }
        channels.announce();
        Response response = execution.describe();
        if (response.status().state() == Plans.State.RUNNING) {
            List.copyOf(due).forEach(call -> call.respond(response)); // Progress need not wait for a slow broker.
            due.clear();
        }
        if (!execution.isAwaitingThrottle()) {
            due.addAll(accepted);
            accepted.clear();
        }
        // Whoever hears that a plan has ended expects to find its outcome in any broker's metadata.
        due.forEach(call -> channels.respondOnceDelivered(call, response));
    }

    private Future<Optional<Response>> alter(Plans.Alter request) {
        if (!request.cancel() && request.bytesPerSecond() < 0) {
            return Future.succeededFuture(negativeRate());
        }
        return store.running()
                .map(plan -> request.cancel() ? plan.asCancelled() : plan.withRate(request.bytesPerSecond(), false))
                .map(changed -> store.update(changed).compose(stored -> ACCEPTED))
                .orElse(ACCEPTED);
    }

    private Future<Optional<Response>> start(Plans.Start request) {
        if (store.latest().filter(plan -> plan.id().equals(request.id())).isPresent()) {
            return ACCEPTED;
        }
        Optional<Response> refusal = check(request);
        if (refusal.isPresent()) {
            return Future.succeededFuture(refusal);
        }
        Future<Optional<Response>> step = ACCEPTED;
        for (int id : Set.copyOf(request.cordon())) {
            step = unlessRefused(step, () -> cordons.change(new Plans.AlterCordon(id, null, true)));
        }
        return unlessRefused(step, () -> create(request).compose(stored -> ACCEPTED));
    }

    private Future<Void> create(Plans.Start request) {
        List<Move> moves = request.moves().stream()
                .map(move -> new Move(move.id(), move.from(), move.to(), Math.max(0, move.partitionBytes())))
                .toList();
        List<TopicPartition> elections = request.elections().stream()
                .map(Plans.Partition::id)
                .filter(name -> mirror.livePartition(name) != null)
                .distinct()
                .toList();
        var plan =
                new PlanZnode(request.id(), context.loop().wallClockMs(), request.bytesPerSecond(), false, false, null);
        return store.create(plan, PlanPartZnode.split(moves, request.adopt(), elections))
                .onSuccess(stored ->
                        LOG.info("A plan of {} moves and {} elections has started.", moves.size(), elections.size()));
    }

    /** A refusal names no topic but the request's, which the caller may see. */
    private Optional<Response> check(Plans.Start request) {
        if (request.bytesPerSecond() < (request.adopt() ? Plans.NO_RATE : 0)) {
            return negativeRate();
        }
        if (store.running().isPresent()) {
            return refusal(
                    Errors.REASSIGNMENT_IN_PROGRESS, "Another plan is running. Wait for it to end, or cancel it.");
        }
        if (!request.adopt() && !mirror.moving().isEmpty()) {
            return refusal(
                    Errors.REASSIGNMENT_IN_PROGRESS,
                    "Replicas are being moved already. Wait for the moves to end, or cancel them.");
        }
        Map<TopicPartition, List<Integer>> targets = new HashMap<>();
        for (Plans.Move move : request.moves()) {
            if (targets.put(move.id(), move.to()) != null) {
                return refusal(Errors.INVALID_REQUEST, move.id() + " has two moves. Give it one.");
            }
            MirroredPartition partition = mirror.livePartition(move.id());
            // Of a move that is under way, the replicas that it has added may count as old ones.
            if (partition == null
                    || !(request.adopt()
                            ? Set.copyOf(move.from()).size() == move.from().size()
                                    && move.from().stream().allMatch(id -> id >= 0)
                            : partition.replicas().all().equals(move.from()))) {
                return refusal(
                        Errors.INVALID_UPDATE_VERSION, move.id() + " has changed since the plan was made. Plan again.");
            }
            Optional<PartitionRefusal> fault = writer.check(move.id(), move.to());
            if (fault.isPresent()) {
                return refusal(fault.get().error(), fault.get().message());
            }
        }
        return request.cordon().stream()
                .distinct()
                .flatMap(id -> checkEmptied(id, targets).stream())
                .findFirst();
    }

    private Optional<Response> checkEmptied(int id, Map<TopicPartition, List<Integer>> targets) {
        if (!cordons.exists(id)) {
            return refusal(Errors.BROKER_ID_NOT_REGISTERED, "There is no broker " + id + ".");
        }
        boolean keepsReplica = mirror.partitions().stream()
                .filter(partition -> !partition.isDeleting())
                .anyMatch(partition -> targets.getOrDefault(
                                partition.name(), partition.replicas().all())
                        .contains(id));
        return keepsReplica
                ? refusal(
                        Errors.INVALID_UPDATE_VERSION,
                        "Broker %d has got replicas since the plan was made. Plan again. If topics are created often, first run: klamm cluster cordon %d"
                                .formatted(id, id))
                : Optional.empty();
    }

    private static Future<Optional<Response>> unlessRefused(
            Future<Optional<Response>> previous, Supplier<Future<Optional<Response>>> next) {
        return previous.compose(refusal -> refusal.isPresent() ? previous : next.get());
    }

    private static Optional<Response> negativeRate() {
        return refusal(Errors.INVALID_REQUEST, "The rate is negative. Give one, or 0 for no limit.");
    }

    private static Optional<Response> refusal(Errors error, String cause) {
        return Optional.of(Response.refusal(error, cause));
    }
}
