package dev.klamm.cli.tool;

import dev.klamm.controller.PlanRequests;
import dev.klamm.ops.Quantities;
import dev.klamm.ops.plan.ClusterLayout;
import dev.klamm.ops.plan.KafkaClusterAdmin;
import dev.klamm.ops.plan.ReassignmentPlan;
import dev.klamm.ops.plan.ReassignmentPlanner;
import dev.klamm.protocol.Apis;
import dev.klamm.protocol.Plans;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** What the commands that move replicas share: their options, and showing a plan before it runs. */
final class PlanOptions {
    static final class RackOption {
        @Option(names = "--share-racks", description = "Let replicas of a partition share a rack.")
        boolean share;

        ReassignmentPlanner.Racks value() {
            return share ? ReassignmentPlanner.Racks.MAY_SHARE : ReassignmentPlanner.Racks.KEEP_APART;
        }
    }

    record Move(String topic, int partition, List<Integer> from, List<Integer> to, long copyBytes) {
        static List<Move> allOf(List<ReassignmentPlan.Move> moves) {
            return moves.stream()
                    .map(move -> new Move(
                            move.partition().topic(),
                            move.partition().partition(),
                            move.from(),
                            move.to(),
                            move.bytesToCopy()))
                    .toList();
        }
    }

    record Broker(
            int broker,
            @Nullable String rack,
            int replicas,
            int newReplicas,
            int leaders,
            int newLeaders,
            long bytes,
            long newBytes) {}

    record Shown(List<Move> moves, int elections, long copyBytes, List<Broker> brokers, List<Integer> cordon) {}

    /** More moves would push the summary off the screen. A dry run shows all. */
    private static final int MOVES_SHOWN = 20;

    @Option(
            names = "--throttle",
            paramLabel = "RATE",
            converter = Units.Rate.class,
            description = "What each broker may copy in a second, or none. Default: 50MiB.")
    long bytesPerSecond = ReassignmentPlan.DEFAULT_BYTES_PER_SECOND;

    @Mixin
    ConfirmationOptions confirmation = new ConfirmationOptions();

    private final CommandSession session;

    PlanOptions(CommandSession session) {
        this.session = session;
    }

    void carryOut(Function<ClusterLayout, ReassignmentPlan> planner) {
        var controller = new PlanClient(session);
        Optional<Plans.Response> latest = controller.describe();
        ReassignmentPlan plan = planner.apply(new KafkaClusterAdmin(session.admin())
                .layout()
                .withCordoned(latest.map(Plans.Response::cordonedBrokers).orElse(Set.of())));
        show(plan);
        if (plan.isEmpty()) {
            session.note("There is nothing to move.");
        } else if (confirmation.isGiven(session, "Carry out this plan?")) {
            Plans.Response started = controller.send(Apis.START_PLAN, PlanRequests.start(plan, bytesPerSecond));
            plan.cordon().forEach(id -> session.note(CordonCommand.cordonedNote(id)));
            new ProgressBar(session).follow(started);
        }
    }

    private void show(ReassignmentPlan plan) {
        List<Move> moves = Move.allOf(plan.moves());
        List<Broker> brokers = plan.brokers().stream()
                .map(broker -> new Broker(
                        broker.id(),
                        broker.rack(),
                        broker.before().replicas(),
                        broker.after().replicas(),
                        broker.before().leaders(),
                        broker.after().leaders(),
                        broker.before().bytes(),
                        broker.after().bytes()))
                .toList();
        if (session.json) {
            session.print(new Shown(moves, plan.elections().size(), plan.bytesToCopy(), brokers, plan.cordon()));
            return;
        }
        if (!moves.isEmpty()) {
            int shown = confirmation.dryRun ? moves.size() : Math.min(moves.size(), MOVES_SHOWN);
            session.write(OutputFormat.table(moves.subList(0, shown)));
            session.write(
                    shown < moves.size() ? "and " + (moves.size() - shown) + " more; --dry-run lists all\n\n" : "\n");
        }
        session.write(OutputFormat.table(brokers));
        if (!plan.isEmpty()) {
            session.write("\n" + summary(plan) + "\n");
        }
    }

    private String summary(ReassignmentPlan plan) {
        OptionalLong estimateMs = ReassignmentPlan.estimateMs(plan.moves(), bytesPerSecond);
        String pace = estimateMs.isEmpty()
                ? "unthrottled"
                : "about " + Quantities.duration(estimateMs.getAsLong()) + " at " + Quantities.size(bytesPerSecond)
                        + "/s";
        return "%s to copy (%s, %s), %s to elect%s."
                .formatted(
                        Quantities.count(plan.replicasToCopy(), "replica"),
                        Quantities.size(plan.bytesToCopy()),
                        pace,
                        Quantities.count(plan.elections().size(), "leader"),
                        plan.cordon().isEmpty()
                                ? ""
                                : ", " + Quantities.count(plan.cordon().size(), "broker") + " to cordon");
    }
}
