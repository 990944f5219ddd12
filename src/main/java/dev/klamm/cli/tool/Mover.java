package dev.klamm.cli.tool;

import dev.klamm.admin.plan.ClusterAdmin;
import dev.klamm.admin.plan.KafkaClusterAdmin;
import dev.klamm.admin.plan.Layout;
import dev.klamm.admin.plan.Plan;
import dev.klamm.admin.plan.PlanRun;
import dev.klamm.admin.plan.Planner;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** What the commands that move replicas share: their options, and showing a plan before it runs. */
final class Mover {
    static final class RackRule {
        @Option(names = "--share-racks", description = "Let replicas of a partition come to lie in one rack.")
        boolean share;

        Planner.Racks value() {
            return share ? Planner.Racks.MAY_SHARE : Planner.Racks.KEEP_APART;
        }
    }

    record Move(String topic, int partition, List<Integer> from, List<Integer> to, long copyBytes) {
        static List<Move> allOf(List<Plan.Move> moves) {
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

    record Shown(List<Move> moves, int elections, long copyBytes, List<Broker> brokers) {}

    /** More would push the summary off the screen. A dry run shows all. */
    private static final int MOVES_SHOWN = 20;

    @Option(
            names = "--throttle",
            paramLabel = "RATE",
            converter = Units.Rate.class,
            description = "What each broker may copy in a second, or none. Default: 50MiB.")
    long bytesPerSecond = PlanRun.DEFAULT_BYTES_PER_SECOND;

    @Mixin
    Consent consent = new Consent();

    private final Session session;

    Mover(Session session) {
        this.session = session;
    }

    void carryOut(Function<Layout, Plan> planner) {
        ClusterAdmin cluster = new KafkaClusterAdmin(session.admin());
        Plan plan = planner.apply(cluster.layout());
        show(plan);
        if (plan.isEmpty()) {
            session.note("There is nothing to move.");
            if (!consent.dryRun) {
                // The same command, run again after it was cut off, should leave no throttle behind.
                PlanRun.resume(cluster).poll(0);
            }
        } else if (consent.isGiven(session, "Carry out this plan?")) {
            new ProgressBar(session).follow(PlanRun.start(cluster, plan, bytesPerSecond));
        }
    }

    private void show(Plan plan) {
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
            session.print(new Shown(moves, plan.elections().size(), plan.bytesToCopy(), brokers));
            return;
        }
        if (!moves.isEmpty()) {
            int shown = consent.dryRun ? moves.size() : Math.min(moves.size(), MOVES_SHOWN);
            session.write(Rendering.table(moves.subList(0, shown)));
            session.write(
                    shown < moves.size() ? "and " + (moves.size() - shown) + " more; --dry-run lists all\n\n" : "\n");
        }
        session.write(Rendering.table(brokers));
        if (!plan.isEmpty()) {
            session.write("\n" + summary(plan) + "\n");
        }
    }

    private String summary(Plan plan) {
        OptionalLong estimateMs = PlanRun.estimateMs(plan.moves(), bytesPerSecond);
        String pace = estimateMs.isEmpty()
                ? "unthrottled"
                : "about " + Units.duration(estimateMs.getAsLong()) + " at " + Units.size(bytesPerSecond) + "/s";
        return "%s to copy (%s, %s), %s to elect."
                .formatted(
                        Units.count(plan.replicasToCopy(), "replica"),
                        Units.size(plan.bytesToCopy()),
                        pace,
                        Units.count(plan.elections().size(), "leader"));
    }
}
