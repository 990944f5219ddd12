package dev.klamm.partition.control;

import dev.klamm.partition.Partitions;
import dev.klamm.partition.RemoteLogs;
import dev.klamm.protocol.StopReplica;
import dev.klamm.zookeeper.ZooKeeperClient;
import dev.klamm.zookeeper.znode.TopicZnode;
import dev.klamm.zookeeper.znode.Write;
import dev.klamm.zookeeper.znode.Znode;
import dev.klamm.zookeeper.znode.ZnodePaths;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** Applies a StopReplica request that {@link ControllerRequests} has admitted, on the same loop. */
public record StopReplicaRequests(
        Partitions partitions,
        TopicConfigCache configs,
        ZooKeeperClient zooKeeper,
        @Nullable RemoteLogs remoteLogs,
        Runnable onPartitionDone) {

    /** Never fails. The controller repeats the deletion of a partition whose result is an error. */
    public Future<List<StopReplica.PartitionResult>> apply(List<StopReplica.Topic> topics) {
        // Our ZooKeeper server may lag behind the controller's. A write, even an empty one, makes it catch up.
        Future<?> caughtUp = topics.stream().anyMatch(StopReplicaRequests::lacksId)
                ? zooKeeper.multi(List.of(Write.check(ZnodePaths.TOPICS, Write.ANY_VERSION)))
                : Future.succeededFuture();
        List<Future<StopReplica.PartitionResult>> results = new ArrayList<>();
        for (StopReplica.Topic topic : topics) {
            Future<Uuid> topicId =
                    lacksId(topic) ? caughtUp.compose(done -> storedId(topic)) : Future.succeededFuture(topic.id());
            if (isDeleted(topic)) {
                configs.forget(topic.name());
            }
            List<Future<Errors>> stopped = topic.partitions().stream()
                    .map(request -> topicId.compose(id -> stop(topic.name(), id, request)))
                    .toList();
            // Only after the stop, since until then a leader may re-create the topic's remote tier znode.
            Future<Void> recorded =
                    Future.join(stopped).compose(done -> recordDeletionForRemoteTier(topic, topicId.result()));
            for (int i = 0; i < stopped.size(); i++) {
                Future<Errors> outcome = stopped.get(i);
                int index = topic.partitions().get(i).index();
                results.add(recorded.compose(done -> outcome)
                        .otherwise(Errors.KAFKA_STORAGE_ERROR)
                        .map(error -> new StopReplica.PartitionResult(topic.name(), index, error.code())));
            }
        }
        return Future.all(results)
                .map(all -> results.stream().map(Future::result).toList());
    }

    private Future<Errors> stop(String topic, Uuid topicId, StopReplica.Partition request) {
        var partition = new TopicPartition(topic, request.index());
        return partitions
                .withManager(partition, manager -> manager.stop(partition, topicId, request))
                .andThen(done -> onPartitionDone.run());
    }

    private Future<Void> recordDeletionForRemoteTier(StopReplica.Topic topic, Uuid topicId) {
        return remoteLogs != null && isDeleted(topic) && deletesLogs(topic) && !topicId.equals(Uuid.ZERO_UUID)
                ? remoteLogs.onTopicDeleted(zooKeeper, topicId)
                : Future.succeededFuture();
    }

    /**
     * A topic's znode and its deletion marker stay until every replica is deleted. Without the marker the request is
     * stale, and the znode may be that of a new topic with the same name.
     */
    private Future<Uuid> storedId(StopReplica.Topic topic) {
        return zooKeeper
                .getAll(List.of(ZnodePaths.topic(topic.name()), ZnodePaths.deleteTopic(topic.name())))
                .map(nodes -> isDeleted(topic) && nodes.get(1).isEmpty() ? Uuid.ZERO_UUID : idIn(nodes.get(0)));
    }

    private static Uuid idIn(Optional<Znode> topic) {
        try {
            return topic.map(node -> TopicZnode.parse(node.data()).id()).orElse(Uuid.ZERO_UUID);
        } catch (IllegalArgumentException malformed) {
            return Uuid.ZERO_UUID;
        }
    }

    private static boolean lacksId(StopReplica.Topic topic) {
        return topic.id().equals(Uuid.ZERO_UUID) && deletesLogs(topic);
    }

    private static boolean deletesLogs(StopReplica.Topic topic) {
        return topic.partitions().stream().anyMatch(StopReplica.Partition::delete);
    }

    private static boolean isDeleted(StopReplica.Topic topic) {
        return topic.partitions().stream()
                .anyMatch(request -> request.leaderEpoch() == StopReplica.EPOCH_DURING_DELETE);
    }
}
