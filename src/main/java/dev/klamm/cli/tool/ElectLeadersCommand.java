package dev.klamm.cli.tool;

import static dev.klamm.ops.plan.KafkaClusterAdmin.await;

import dev.klamm.cli.tool.CommandFailure.Kind;
import dev.klamm.ops.PartitionLists;
import dev.klamm.ops.Quantities;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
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
        if (unclean) {
            for (LeaderlessPartition partition : LeaderlessPartition.among(session, chosen())) {
                session.note(partition.outlook());
                results.put(partition.id(), Optional.empty());
            }
        } else {
            chosen().forEach((id, partition) -> {
                if (!Objects.equals(
                        AdminLookups.leader(partition),
                        partition.replicas().get(0).id())) {
                    results.put(id, Optional.empty());
                }
            });
        }
        String question = "Elect leaders for " + Quantities.count(results.size(), "partition")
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
            // A preferred leader that leads already is what was asked for. A leader that has returned was not forced.
            Optional<Throwable> refusal = result.filter(cause -> unclean || isFailure(cause));
            outcomes.add(new Outcome(
                    id.topic(),
                    id.partition(),
                    electing && refusal.isEmpty(),
                    refusal.map(Throwable::getMessage).orElse(null)));
        });
        session.print(outcomes, "No partition needs an election.");
        if (results.values().stream().flatMap(Optional::stream).anyMatch(ElectLeadersCommand::isFailure)) {
            throw new CommandFailure(
                    Kind.FAILED,
                    "Not every election was won.",
                    "Start the brokers that are down, and let them catch up.");
        }
    }

    private static boolean isFailure(Throwable cause) {
        return !(cause instanceof ElectionNotNeededException);
    }

    private Map<TopicPartition, TopicPartitionInfo> chosen() {
        Map<TopicPartition, TopicPartitionInfo> chosen = new TreeMap<>(PartitionLists.BY_NAME);
        for (TopicDescription each : topic == null
                ? AdminLookups.topics(session.admin(), true)
                : List.of(AdminLookups.topic(session.admin(), topic))) {
            each.partitions()
                    .forEach(
                            partition -> chosen.put(new TopicPartition(each.name(), partition.partition()), partition));
        }
        if (topic != null) {
            chosen.keySet().retainAll(Set.copyOf(choice.in(session, topic)));
        }
        return chosen;
    }
}
