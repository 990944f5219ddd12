package dev.klamm.cli.tool;

import static dev.klamm.ops.plan.KafkaClusterAdmin.await;

import java.util.Collection;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListPartitionReassignmentsOptions;
import org.apache.kafka.clients.admin.PartitionReassignment;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.TimeoutException;

/** Counts under-replicated partitions as Kafka does: a replica that a move is still adding is not missing. */
record UnderReplication(Map<TopicPartition, PartitionReassignment> moves) {
    /** Short, since the commands that ask are needed most while there is no controller. */
    private static final int TIMEOUT_MS = 3000;

    /** If the controller does not tell the moves, or not to this user, their new replicas count as missing. */
    static UnderReplication among(Admin admin, Collection<TopicDescription> topics) {
        var withoutMoves = new UnderReplication(Map.of());
        if (topics.stream().allMatch(topic -> withoutMoves.countIn(topic) == 0)) {
            return withoutMoves;
        }
        try {
            return new UnderReplication(await(
                    admin.listPartitionReassignments(new ListPartitionReassignmentsOptions().timeoutMs(TIMEOUT_MS))
                            .reassignments()));
        } catch (AuthorizationException | TimeoutException unknown) {
            return withoutMoves;
        }
    }

    long countIn(TopicDescription topic) {
        return topic.partitions().stream()
                .filter(partition -> {
                    PartitionReassignment move = moves.get(new TopicPartition(topic.name(), partition.partition()));
                    return partition.isr().size()
                            < partition.replicas().size()
                                    - (move == null ? 0 : move.addingReplicas().size());
                })
                .count();
    }
}
