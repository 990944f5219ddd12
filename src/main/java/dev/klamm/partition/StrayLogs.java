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
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Clears away the logs that the controller does not name and that ZooKeeper does not assign to this broker. Most are of
 * partitions that moved while this broker could not be told. {@link DeletionOrder} decides which are set aside.
 */
final class StrayLogs {
    private static final Logger LOG = LoggerFactory.getLogger(StrayLogs.class);
    private static final long RETRY_MS = 5000;

    /** Runs work between two of the controller's requests. */
    interface Turns {
        Future<?> take(Supplier<Future<Void>> work);
    }

    private final Loop loop;
    private final int brokerId;
    private final Partitions partitions;
    private final ZooKeeperClient zooKeeper;
    private final Turns turns;
    private final Set<TopicPartition> unchecked = new LinkedHashSet<>();
    private boolean checking;
    /** The partition being checked, until the controller names it. That outdates whatever was read about it. */
    private @Nullable TopicPartition candidate;

    StrayLogs(Loop loop, int brokerId, Partitions partitions, ZooKeeperClient zooKeeper, Turns turns) {
        this.loop = loop;
        this.brokerId = brokerId;
        this.partitions = partitions;
        this.zooKeeper = zooKeeper;
        this.turns = turns;
    }

    /** Checks every log but those of these partitions, without holding up the controller's requests. */
    void checkAllBut(Set<TopicPartition> named) {
        partitions.stored().onSuccess(stored -> {
            stored.stream().filter(partition -> !named.contains(partition)).forEach(unchecked::add);
            checkNext();
        });
    }

    /** The controller gives the partition a role here: it has moved back, or its topic has just been created. */
    void onNamed(TopicPartition partition) {
        if (partition.equals(candidate)) {
            candidate = null;
        }
    }

    private void checkNext() {
        if (checking || unchecked.isEmpty()) {
            return;
        }
        checking = true;
        TopicPartition partition = unchecked.iterator().next();
        unchecked.remove(partition);
        candidate = partition;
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
     * The write makes our member of the ensemble catch up, so that it knows of every role given before the check began.
     * The state is read before the topic, so that its leader epoch is no later than the assignment.
     */
    private Future<?> check(TopicPartition partition) {
        List<String> paths = List.of(
                Znodes.partitionState(partition.topic(), partition.partition()), Znodes.topic(partition.topic()));
        return zooKeeper
                .multi(List.of(Write.check(Znodes.TOPICS, Write.ANY_VERSION)))
                .compose(caughtUp -> zooKeeper.getAll(paths))
                .compose(nodes -> judge(
                                partition,
                                nodes.get(0).map(node -> PartitionStateZnode.parse(node.data())),
                                nodes.get(1).map(node -> TopicZnode.parse(node.data())))
                        .mapEmpty());
    }

    private Future<?> judge(TopicPartition partition, Optional<PartitionStateZnode> state, Optional<TopicZnode> topic) {
        Optional<TopicZnode.Replicas> replicas =
                topic.map(known -> known.partitions().get(partition.partition()));
        if (replicas.filter(known -> known.all().contains(brokerId)).isPresent()
                || state.filter(known -> known.countsOn(brokerId)).isPresent()) {
            return Future.succeededFuture();
        }
        var order = new DeletionOrder(
                topic.map(TopicZnode::id).orElse(Uuid.ZERO_UUID),
                replicas.flatMap(known -> state)
                        .map(PartitionStateZnode::leaderEpoch)
                        .orElse(StopReplica.NO_EPOCH),
                state.map(PartitionStateZnode::uncleanEpoch).orElse(0));
        return turns.take(() -> !partition.equals(candidate)
                ? Future.succeededFuture()
                : partitions
                        .withShard(partition, shard -> shard.remove(partition, order))
                        .onSuccess(removed -> LOG.info(
                                "{} has left this broker. ZooKeeper assigns it to the brokers {}.",
                                partition,
                                replicas.map(TopicZnode.Replicas::all).orElse(List.of()))));
    }
}
