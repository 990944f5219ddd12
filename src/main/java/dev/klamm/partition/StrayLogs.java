package dev.klamm.partition;

import dev.klamm.loop.Loop;
import dev.klamm.protocol.StopReplica;
import dev.klamm.zookeeper.PartitionStateZnode;
import dev.klamm.zookeeper.TopicZnode;
import dev.klamm.zookeeper.Write;
import dev.klamm.zookeeper.Znodes;
import dev.klamm.zookeeper.ZooKeeperClient;
import dev.klamm.zookeeper.ZooKeeperException;
import io.vertx.core.Future;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.protocol.Errors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Deletes the logs of partitions that moved to other brokers while this one could not be told. A log goes only where
 * ZooKeeper shows its very topic living on without it: that a topic is absent there is never a reason.
 */
final class StrayLogs {
    private static final Logger LOG = LoggerFactory.getLogger(StrayLogs.class);
    private static final long RETRY_MS = 5000;

    /** Runs work between two of the controller's requests. */
    interface Turns {
        Future<?> take(Supplier<Future<Errors>> work);
    }

    private final Loop loop;
    private final int brokerId;
    private final Partitions partitions;
    private final ZooKeeperClient zooKeeper;
    private final Turns turns;
    private final Set<TopicPartition> unchecked = new LinkedHashSet<>();
    private boolean checking;

    StrayLogs(Loop loop, int brokerId, Partitions partitions, ZooKeeperClient zooKeeper, Turns turns) {
        this.loop = loop;
        this.brokerId = brokerId;
        this.partitions = partitions;
        this.zooKeeper = zooKeeper;
        this.turns = turns;
    }

    /** Checks every log but those of these partitions, without holding up the controller's requests. */
    void checkAllBut(Set<TopicPartition> named) {
        partitions.status().onSuccess(replicas -> {
            replicas.stream()
                    .map(ReplicaStatus::partition)
                    .filter(partition -> !named.contains(partition))
                    .forEach(unchecked::add);
            checkNext();
        });
    }

    private void checkNext() {
        if (checking || unchecked.isEmpty()) {
            return;
        }
        checking = true;
        TopicPartition partition = unchecked.iterator().next();
        unchecked.remove(partition);
        check(partition).onComplete(outcome -> {
            boolean again = outcome.cause() instanceof ZooKeeperException;
            if (again) {
                unchecked.add(partition);
            }
            loop.schedule(again ? RETRY_MS : 0, () -> {
                checking = false;
                checkNext();
            });
        });
    }

    /**
     * The write makes our member of the ensemble catch up. The state is read before the topic, so that a move back to
     * this broker has a later leader epoch than the one read, which fences the deletion.
     */
    private Future<?> check(TopicPartition partition) {
        List<String> paths = List.of(
                Znodes.partitionState(partition.topic(), partition.partition()), Znodes.topic(partition.topic()));
        return zooKeeper
                .multi(List.of(Write.check(Znodes.TOPICS, Write.ANY_VERSION)))
                .compose(caughtUp -> zooKeeper.getAll(paths))
                .compose(nodes -> nodes.stream().anyMatch(Optional::isEmpty)
                        ? Future.succeededFuture()
                        : judge(
                                        partition,
                                        PartitionStateZnode.parse(
                                                nodes.get(0).orElseThrow().data()),
                                        TopicZnode.parse(
                                                nodes.get(1).orElseThrow().data()))
                                .mapEmpty());
    }

    private Future<?> judge(TopicPartition partition, PartitionStateZnode state, TopicZnode topic) {
        TopicZnode.Replicas replicas = topic.partitions().get(partition.partition());
        if (replicas == null || replicas.all().contains(brokerId) || state.countsOn(brokerId)) {
            return Future.succeededFuture();
        }
        var order = new StopReplica.Partition(partition.partition(), state.leaderEpoch(), true);
        return turns.take(() -> partitions.withShard(partition, shard -> {
            Replica replica = shard.find(partition);
            if (replica == null || !replica.log().topicId().equals(topic.id())) {
                return Future.succeededFuture(Errors.NONE);
            }
            return shard.stop(partition, order).onSuccess(error -> {
                if (error == Errors.NONE) {
                    LOG.info(
                            "The log of {} is deleted: the partition has moved to the brokers {}.",
                            partition,
                            replicas.all());
                }
            });
        }));
    }
}
