package dev.klamm.partition.control;

import dev.klamm.config.Settings;
import dev.klamm.log.Log;
import dev.klamm.log.files.EpochEnd;
import dev.klamm.loop.FaultLog;
import dev.klamm.loop.Loop;
import dev.klamm.metadata.BrokerInfo;
import dev.klamm.metadata.Endpoint;
import dev.klamm.partition.BrokerContext;
import dev.klamm.partition.LogDeletion;
import dev.klamm.partition.Partitions;
import dev.klamm.partition.Replica;
import dev.klamm.peer.Peer;
import dev.klamm.protocol.Apis;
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
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.KafkaStorageException;
import org.apache.kafka.common.message.OffsetForLeaderEpochRequestData;
import org.apache.kafka.common.message.OffsetForLeaderEpochRequestData.OffsetForLeaderPartition;
import org.apache.kafka.common.message.OffsetForLeaderEpochRequestData.OffsetForLeaderTopic;
import org.apache.kafka.common.message.OffsetForLeaderEpochResponseData.EpochEndOffset;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Removes the logs that a full LeaderAndIsr omits and that ZooKeeper does not assign to this broker. Most are of
 * partitions that moved while this broker was unreachable. {@link LogDeletion} decides which are set aside.
 *
 * <p>If ZooKeeper is restored to a time before a partition moved here, the partition seems to have moved away. Leader
 * epochs do not reveal that, since a few elections raise the stored epoch past the log's. So the leader is also asked
 * whether it has the log's records, and a log is kept while its partition has no leader.
 */
public final class StrayLogs {
    private static final Logger LOG = LoggerFactory.getLogger(StrayLogs.class);
    private static final long RETRY_MS = 1000;
    private static final short OFFSET_FOR_LEADER_EPOCH_VERSION = 4;

    private final Loop loop;
    private final FaultLog faults;
    private final BrokerContext broker;
    private final Partitions partitions;
    private final ZooKeeperClient zooKeeper;
    private final Function<Endpoint, Peer> dial;
    private final Function<Supplier<Future<Void>>, Future<?>> betweenRequests;
    private final Set<TopicPartition> unchecked = new LinkedHashSet<>();
    private boolean checking;
    /** The partition being checked. Cleared if a LeaderAndIsr names it, which outdates what the check has read. */
    private @Nullable TopicPartition candidate;

    /** {@code betweenRequests} runs work between two of the controller's requests. */
    public StrayLogs(
            Loop loop,
            BrokerContext broker,
            Partitions partitions,
            ZooKeeperClient zooKeeper,
            Function<Endpoint, Peer> dial,
            Function<Supplier<Future<Void>>, Future<?>> betweenRequests) {
        this.loop = loop;
        this.faults = new FaultLog(LOG, loop::nowMs, FaultLog.FAILOVER_MS);
        this.broker = broker;
        this.partitions = partitions;
        this.zooKeeper = zooKeeper;
        this.dial = dial;
        this.betweenRequests = betweenRequests;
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

    private Future<?> removeIfUnassigned(
            TopicPartition partition, Optional<PartitionStateZnode> state, Optional<TopicZnode> topic) {
        int brokerId = broker.self().id();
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
                state.map(PartitionStateZnode::uncleanEpoch).orElse(0),
                null);
        return state.map(known -> addLeadersEnd(partition, deletion, known))
                .orElseGet(() -> Future.succeededFuture(deletion))
                .compose(evidence -> betweenRequests.apply(() -> remove(partition, evidence)));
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
                        : leadersEndOf(lastEpoch.get(), partition, state).map(deletion::withLeadersEnd));
    }

    /** Where the epoch ends in the leader's log. Fails unless the state's leader responds in the state's epoch. */
    private Future<EpochEnd> leadersEndOf(int epoch, TopicPartition partition, PartitionStateZnode state) {
        BrokerInfo leader = broker.metadata().image().broker(state.leader());
        Endpoint address =
                leader == null ? null : leader.endpoint(broker.config().interBrokerListenerName());
        if (address == null) {
            return Future.failedFuture(Errors.LEADER_NOT_AVAILABLE.exception());
        }
        var query = new OffsetForLeaderPartition()
                .setPartition(partition.partition())
                .setCurrentLeaderEpoch(state.leaderEpoch())
                .setLeaderEpoch(epoch);
        var request =
                new OffsetForLeaderEpochRequestData().setReplicaId(broker.self().id());
        request.topics()
                .add(new OffsetForLeaderTopic().setTopic(partition.topic()).setPartitions(List.of(query)));
        Peer peer = dial.apply(address);
        long timeoutMs = broker.config().get(Settings.CONTROLLER_SOCKET_TIMEOUT_MS);
        return peer.send(Apis.OFFSET_FOR_LEADER_EPOCH, OFFSET_FOR_LEADER_EPOCH_VERSION, request, timeoutMs)
                .andThen(done -> peer.close())
                .map(response -> {
                    EpochEndOffset end = response.topics()
                            .find(partition.topic())
                            .partitions()
                            .get(0);
                    Errors.forCode(end.errorCode()).maybeThrow();
                    return new EpochEnd(end.leaderEpoch(), end.endOffset());
                });
    }

    private Future<Void> remove(TopicPartition partition, LogDeletion deletion) {
        if (!partition.equals(candidate)) {
            return Future.succeededFuture();
        }
        LOG.info("{} leaves this broker, since ZooKeeper does not assign it here.", partition);
        return partitions.withManager(partition, manager -> manager.remove(partition, deletion));
    }
}
