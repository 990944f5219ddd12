package dev.klamm.partition.control;

import dev.klamm.log.Log;
import dev.klamm.loop.FaultLog;
import dev.klamm.loop.Loop;
import dev.klamm.partition.LogDeletion;
import dev.klamm.partition.Partitions;
import dev.klamm.partition.Replica;
import dev.klamm.protocol.StopReplica;
import dev.klamm.zookeeper.ZooKeeperClient;
import dev.klamm.zookeeper.znode.PartitionStateZnode;
import dev.klamm.zookeeper.znode.TopicZnode;
import dev.klamm.zookeeper.znode.Write;
import dev.klamm.zookeeper.znode.ZnodePaths;
import io.vertx.core.Future;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.KafkaStorageException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Removes the logs that a full LeaderAndIsr omits and that ZooKeeper does not assign to this broker. Most are of
 * partitions that moved while this broker was unreachable. {@link LogDeletion} decides which are set aside.
 *
 * <p>A ZooKeeper restored to before a move to this broker looks just like a move away from it, and a few elections
 * raise its leader epoch past the log's. So the leader is asked too, and a log is kept while its partition has no
 * leader.
 */
public final class StrayLogs {
    private static final Logger LOG = LoggerFactory.getLogger(StrayLogs.class);
    private static final long RETRY_MS = 1000;

    /** Runs work between two of the controller's requests. */
    public interface Turns {
        Future<?> take(Supplier<Future<Void>> work);
    }

    private final Loop loop;
    private final FaultLog faults;
    private final int brokerId;
    private final Partitions partitions;
    private final ZooKeeperClient zooKeeper;
    private final LeaderEpochQueries leaders;
    private final Turns turns;
    private final Set<TopicPartition> unchecked = new LinkedHashSet<>();
    private boolean checking;
    /** The partition being checked. Cleared if a LeaderAndIsr names it, which outdates what the check has read. */
    private @Nullable TopicPartition candidate;

    public StrayLogs(
            Loop loop,
            int brokerId,
            Partitions partitions,
            ZooKeeperClient zooKeeper,
            LeaderEpochQueries leaders,
            Turns turns) {
        this.loop = loop;
        this.faults = new FaultLog(LOG, loop::nowMs, FaultLog.FAILOVER_MS);
        this.brokerId = brokerId;
        this.partitions = partitions;
        this.zooKeeper = zooKeeper;
        this.leaders = leaders;
        this.turns = turns;
    }

    /** Checks every log but those of these partitions, without holding up the controller's requests. */
    public void checkAllBut(Set<TopicPartition> named) {
        partitions.stored().onSuccess(stored -> {
            stored.stream().filter(partition -> !named.contains(partition)).forEach(unchecked::add);
            checkNext();
        });
    }

    /** The controller gives the partition a role here: it has moved back, or its topic has just been created. */
    public void onNamed(TopicPartition partition) {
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
            // Retrying helps neither with a malformed znode nor with a failed directory.
            boolean again = outcome.failed()
                    && !(outcome.cause() instanceof IllegalArgumentException)
                    && !(outcome.cause() instanceof KafkaStorageException);
            if (again) {
                unchecked.add(partition);
                faults.warn(
                        partition,
                        "{} stays on this broker until it is known where it belongs: {}",
                        partition,
                        outcome.cause().toString());
            } else {
                faults.ended(partition, "The check of where {} belongs is over.", partition);
            }
            loop.schedule(again ? RETRY_MS : 0, () -> {
                checking = false;
                checkNext();
            });
        });
    }

    /**
     * The write makes our ZooKeeper server catch up, so that it shows every role given before the check began. The
     * state is read before the topic, so that its leader epoch is no later than the assignment.
     */
    private Future<?> check(TopicPartition partition) {
        List<String> paths = List.of(
                ZnodePaths.partitionState(partition.topic(), partition.partition()),
                ZnodePaths.topic(partition.topic()));
        return zooKeeper
                .multi(List.of(Write.check(ZnodePaths.TOPICS, Write.ANY_VERSION)))
                .compose(caughtUp -> zooKeeper.getAll(paths))
                .compose(nodes -> removeIfUnassigned(
                                partition,
                                nodes.get(0).map(node -> PartitionStateZnode.parse(node.data())),
                                nodes.get(1).map(node -> TopicZnode.parse(node.data())))
                        .mapEmpty());
    }

    private Future<?> removeIfUnassigned(TopicPartition partition, Optional<PartitionStateZnode> state, Optional<TopicZnode> topic) {
        Optional<TopicZnode.Replicas> replicas =
                topic.map(known -> known.partitions().get(partition.partition()));
        if (replicas.filter(known -> known.all().contains(brokerId)).isPresent()
                || state.filter(known -> known.countsOn(brokerId)).isPresent()) {
            return Future.succeededFuture();
        }
        var deletion = new LogDeletion(
                topic.map(TopicZnode::id).orElse(Uuid.ZERO_UUID),
                replicas.flatMap(known -> state)
                        .map(PartitionStateZnode::leaderEpoch)
                        .orElse(StopReplica.NO_EPOCH),
                state.map(PartitionStateZnode::uncleanEpoch).orElse(0));
        return state.map(known -> addLeadersEnd(partition, deletion, known))
                .orElseGet(() -> Future.succeededFuture(deletion))
                .compose(evidence -> turns.take(() -> remove(partition, evidence)));
    }

    /** The leader is asked only if its response can change the outcome. */
    private Future<LogDeletion> addLeadersEnd(
            TopicPartition partition, LogDeletion deletion, PartitionStateZnode state) {
        return partitions
                .withManager(
                        partition,
                        manager -> Future.succeededFuture(Optional.ofNullable(manager.find(partition))
                                .map(Replica::log)
                                .filter(log ->
                                        log.topicId().equals(deletion.topicId()) && log.startOffset() < log.endOffset())
                                .map(Log::lastBatchEpoch)
                                .filter(lastEpoch -> lastEpoch < deletion.leaderEpoch())))
                .compose(lastEpoch -> lastEpoch.isEmpty()
                        ? Future.succeededFuture(deletion)
                        : leaders.endOf(lastEpoch.get(), partition, state).map(deletion::withLeadersEnd));
    }

    private Future<Void> remove(TopicPartition partition, LogDeletion deletion) {
        if (!partition.equals(candidate)) {
            return Future.succeededFuture();
        }
        LOG.info("{} leaves this broker, since ZooKeeper does not assign it here.", partition);
        return partitions.withManager(partition, manager -> manager.remove(partition, deletion));
    }
}
