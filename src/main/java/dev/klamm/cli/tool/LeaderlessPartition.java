package dev.klamm.cli.tool;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.TopicPartitionInfo;

/**
 * A partition that has no leader, or one that does not answer.
 *
 * @param running by broker, the log end offsets of the replicas that an unclean election chooses from
 */
record LeaderlessPartition(TopicPartition id, Map<Integer, OptionalLong> running, List<Integer> missing) {
    static List<LeaderlessPartition> among(CommandSession session, Map<TopicPartition, TopicPartitionInfo> partitions) {
        Map<Node, List<TopicPartition>> held = new HashMap<>();
        partitions.forEach((id, info) -> info.replicas().stream()
                .filter(broker -> !broker.isEmpty())
                .forEach(broker ->
                        held.computeIfAbsent(broker, first -> new ArrayList<>()).add(id)));
        Map<Integer, Map<TopicPartition, OptionalLong>> answers = new HashMap<>();
        held.forEach((broker, ids) -> answers.put(broker.id(), BrokerProbe.runningReplicas(session, broker, ids)));

        List<LeaderlessPartition> leaderless = new ArrayList<>();
        partitions.forEach((id, info) -> {
            Map<Integer, OptionalLong> running = new LinkedHashMap<>();
            List<Integer> missing = new ArrayList<>();
            for (int broker : AdminLookups.ids(info.replicas())) {
                OptionalLong end = answers.getOrDefault(broker, Map.of()).get(id);
                if (end == null) {
                    missing.add(broker);
                } else {
                    running.put(broker, end);
                }
            }
            if (!running.containsKey(AdminLookups.leader(info))) {
                leaderless.add(new LeaderlessPartition(id, running, missing));
            }
        });
        return leaderless;
    }

    /** Who would lead after an unclean election, and whose records would be given up. */
    String outlook() {
        String candidates = running.entrySet().stream()
                .map(each -> "broker " + each.getKey()
                        + (each.getValue().isPresent()
                                ? " (its log ends at " + each.getValue().getAsLong() + ")"
                                : ""))
                .collect(joining(", "));
        String leader = switch (running.size()) {
            case 0 -> "no replica is running, so none can lead.";
            case 1 -> candidates + " will lead.";
            default -> "the most complete of these will lead: " + candidates + ".";
        };
        String absent = missing.stream().map(broker -> "broker " + broker).collect(joining(", "));
        return id + ": " + leader
                + (missing.isEmpty() ? "" : " Missing, with an unknown number of further records: " + absent + ".");
    }
}
