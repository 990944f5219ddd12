package dev.klamm.cli.tool;

import dev.klamm.ops.PartitionLists;
import dev.klamm.protocol.Apis;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalLong;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.DisconnectException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.message.OffsetForLeaderEpochRequestData;
import org.apache.kafka.common.message.OffsetForLeaderEpochRequestData.OffsetForLeaderPartition;
import org.apache.kafka.common.message.OffsetForLeaderEpochRequestData.OffsetForLeaderTopic;
import org.apache.kafka.common.protocol.Errors;

/** Asks a broker about its replicas. The metadata cannot tell: it lists a dead broker until its session ends. */
final class BrokerProbe {
    /** Kafka's debugging replica id, which lets a follower respond too. */
    private static final int ANY_ROLE_REPLICA_ID = -2;

    private static final int TIMEOUT_MS = 5000;

    private BrokerProbe() {}

    /**
     * The replicas that are running, each with its log end offset, which a follower on Kafka does not tell. Empty for a
     * broker that does not answer.
     */
    static Map<TopicPartition, OptionalLong> runningReplicas(
            CommandSession session, Node broker, Collection<TopicPartition> partitions) {
        var request = new OffsetForLeaderEpochRequestData().setReplicaId(ANY_ROLE_REPLICA_ID);
        request.topics()
                .addAll(PartitionLists.byTopic(
                        partitions,
                        id -> new OffsetForLeaderPartition()
                                .setPartition(id.partition())
                                .setLeaderEpoch(Integer.MAX_VALUE),
                        (topic, entries) ->
                                new OffsetForLeaderTopic().setTopic(topic).setPartitions(entries)));
        Map<TopicPartition, OptionalLong> running = new HashMap<>();
        try (var connection = BrokerConnection.open(session, broker, TIMEOUT_MS)) {
            for (var topic :
                    connection.send(Apis.OFFSET_FOR_LEADER_EPOCH, request).topics()) {
                for (var end : topic.partitions()) {
                    if (end.errorCode() != Errors.KAFKA_STORAGE_ERROR.code()) {
                        running.put(
                                new TopicPartition(topic.topic(), end.partition()),
                                end.endOffset() < 0 ? OptionalLong.empty() : OptionalLong.of(end.endOffset()));
                    }
                }
            }
        } catch (DisconnectException | TimeoutException | CommandFailure silent) {
            return Map.of();
        }
        return running;
    }
}
