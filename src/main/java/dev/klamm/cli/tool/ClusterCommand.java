package dev.klamm.cli.tool;

import static dev.klamm.ops.plan.KafkaClusterAdmin.await;

import dev.klamm.cli.tool.CommandFailure.Kind;
import dev.klamm.ops.plan.KafkaClusterAdmin;
import dev.klamm.ops.plan.PlanRun;
import dev.klamm.ops.plan.ReassignmentPlanner;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.kafka.clients.admin.DescribeClusterResult;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.TopicPartitionInfo;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "cluster",
        description = "Show the brokers, move replicas and leaders among them, and check their logs.",
        subcommands = {ElectLeadersCommand.class, LogDirsCommand.class, MoveReplicaCommand.class, ScrubCommand.class})
record ClusterCommand(CommandSession session) {
    record Details(
            String cluster,
            @Nullable Integer controller,
            int topics,
            int partitions,
            long underReplicated,
            long offline,
            List<Broker> brokers) {}

    record Broker(
            int broker,
            boolean up,
            @Nullable String address,
            @Nullable String rack,
            int replicas,
            int leaders) {}

    @Command(description = "Show the cluster's health and its brokers.")
    void describe() {
        DescribeClusterResult cluster = session.admin().describeCluster();
        var topics = AdminLookups.topics(session.admin(), true);
        List<TopicPartitionInfo> partitions =
                topics.stream().flatMap(topic -> topic.partitions().stream()).toList();
        Map<Integer, Node> up = new HashMap<>();
        Map<Integer, Integer> replicas = new TreeMap<>();
        Map<Integer, Integer> leaders = new HashMap<>();
        for (Node node : await(cluster.nodes())) {
            up.put(node.id(), node);
            replicas.put(node.id(), 0);
        }
        for (TopicPartitionInfo partition : partitions) {
            partition.replicas().forEach(node -> replicas.merge(node.id(), 1, Integer::sum));
            Integer leader = AdminLookups.leader(partition);
            if (leader != null) {
                leaders.merge(leader, 1, Integer::sum);
            }
        }
        List<Broker> brokers = new ArrayList<>();
        replicas.forEach((id, count) -> {
            Node node = up.get(id);
            brokers.add(new Broker(
                    id,
                    node != null,
                    node == null ? null : node.host() + ":" + node.port(),
                    node == null ? null : node.rack(),
                    count,
                    leaders.getOrDefault(id, 0)));
        });
        Node controller = await(cluster.controller());
        session.print(new Details(
                await(cluster.clusterId()),
                controller == null || controller.id() < 0 ? null : controller.id(),
                topics.size(),
                partitions.size(),
                partitions.stream()
                        .filter(each -> each.isr().size() < each.replicas().size())
                        .count(),
                partitions.stream()
                        .filter(each -> AdminLookups.leader(each) == null)
                        .count(),
                brokers));
    }

    @Command(description = "Even out replicas, bytes and leaders, with the fewest copies.")
    void rebalance(@Mixin PlanOptions planOptions) {
        planOptions.carryOut(ReassignmentPlanner::rebalance);
    }

    @Command(description = "Move every replica off brokers, which may be down, so that they can be removed.")
    void drain(
            @Parameters(paramLabel = "ID", arity = "1..*") Set<Integer> brokers,
            @Mixin PlanOptions.RackOption racks,
            @Mixin PlanOptions planOptions) {
        new EnsembleClient(session).warnOfDraining(brokers);
        planOptions.carryOut(layout -> ReassignmentPlanner.drain(layout, brokers, racks.value()));
    }

    @Command(description = "Give partitions the replicas that a file names.")
    void reassign(
            @Parameters(paramLabel = "FILE", description = "JSON, as for Kafka's reassign-partitions.") Path file,
            @Mixin PlanOptions.RackOption racks,
            @Mixin PlanOptions planOptions) {
        Map<TopicPartition, List<Integer>> targets = AssignmentFile.read(file);
        planOptions.carryOut(layout -> ReassignmentPlanner.assign(layout, targets, racks.value()));
    }

    @Command(description = "List, follow, throttle or cancel the moves under way, whoever started them.")
    void moves(
            @Option(names = "--wait", description = "Follow them; then elect their leaders and remove the throttle.")
                    boolean wait,
            @Option(names = "--cancel", description = "Take them back, and remove the throttle.") boolean cancel,
            @Option(
                            names = "--throttle",
                            paramLabel = "RATE",
                            converter = Units.Rate.class,
                            description = "Set what each broker may copy in a second, or none.")
                    @Nullable
                    Long bytesPerSecond) {
        if (cancel && (wait || bytesPerSecond != null)) {
            throw new CommandFailure(Kind.USAGE, "--cancel goes with neither --wait nor --throttle.", "Choose one.");
        }
        PlanRun run = PlanRun.resume(new KafkaClusterAdmin(session.admin()));
        session.print(PlanOptions.Move.allOf(run.moves()), "No replicas are being moved.");
        if (bytesPerSecond != null) {
            run = run.throttled(bytesPerSecond);
        }
        if (cancel) {
            run.cancel();
            session.note("Cancelled " + Units.count(run.moves().size(), "move") + ".");
        } else if (wait) {
            new ProgressBar(session).follow(run);
        }
    }
}
