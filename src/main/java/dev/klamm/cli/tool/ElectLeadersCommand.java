package dev.klamm.cli.tool;

import static dev.klamm.ops.plan.KafkaClusterAdmin.await;

import dev.klamm.cli.tool.CommandFailure.Kind;
import dev.klamm.ops.PartitionLists;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.ElectionType;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.TopicPartitionInfo;
import org.apache.kafka.common.errors.ElectionNotNeededException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "elect-leaders", description = "Hand partitions back to their preferred leaders.")
final class ElectLeadersCommand implements Runnable {
    record Outcome(
            String topic,
            int partition,
            boolean elected,
            @Nullable String error) {}

    @Option(names = "--topic", paramLabel = "TOPIC", description = "Default: all topics.")
    @Nullable
    String topic;

    @Mixin
    PartitionOption choice = new PartitionOption();

    @Option(
            names = "--unclean",
            description = "Instead, let any live replica lead where there is no leader. Records may be lost.")
    boolean unclean;

    @Mixin
    ConfirmationOptions confirmation = new ConfirmationOptions();

    private final CommandSession session;

    ElectLeadersCommand(CommandSession session) {
        this.session = session;
    }

    @Override
    public void run() {
        choice.requireTopic(topic);
        Map<TopicPartition, Optional<Throwable>> results = new TreeMap<>(PartitionLists.BY_NAME);
        candidates().forEach(id -> results.put(id, Optional.empty()));
        String question = "Elect leaders for " + Units.count(results.size(), "partition")
                + ", at the risk of losing acknowledged records?";
        boolean electing =
                !results.isEmpty() && (unclean ? confirmation.isGiven(session, question) : !confirmation.dryRun);
        if (electing) {
            results.putAll(await(session.admin()
                    .electLeaders(unclean ? ElectionType.UNCLEAN : ElectionType.PREFERRED, Set.copyOf(results.keySet()))
                    .partitions()));
        }
        List<Outcome> outcomes = new ArrayList<>();
        results.forEach((id, result) -> {
            Optional<Throwable> failure = result.filter(cause -> !(cause instanceof ElectionNotNeededException));
            outcomes.add(new Outcome(
                    id.topic(),
                    id.partition(),
                    electing && failure.isEmpty(),
                    failure.map(Throwable::getMessage).orElse(null)));
        });
        session.print(outcomes, "No partition needs an election.");
        if (electing && !outcomes.stream().allMatch(Outcome::elected)) {
            throw new CommandFailure(
                    Kind.FAILED,
                    "Not every election was won.",
                    "Start the brokers that are down, and let them catch up.");
        }
    }

    private List<TopicPartition> candidates() {
        List<TopicPartition> candidates = new ArrayList<>();
        for (TopicDescription each : topic == null
                ? AdminLookups.topics(session.admin(), true)
                : List.of(AdminLookups.topic(session.admin(), topic))) {
            for (TopicPartitionInfo partition : each.partitions()) {
                Integer leader = AdminLookups.leader(partition);
                if (leader == null
                        || (!unclean && leader != partition.replicas().get(0).id())) {
                    candidates.add(new TopicPartition(each.name(), partition.partition()));
                }
            }
        }
        if (topic != null) {
            candidates.retainAll(Set.copyOf(choice.in(session, topic)));
        }
        return candidates;
    }
}
