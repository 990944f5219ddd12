package dev.klamm.partition.control;

import dev.klamm.config.TopicConfig;
import dev.klamm.loop.Loop;
import dev.klamm.loop.Watchdog;
import dev.klamm.metadata.BrokerIdentity;
import dev.klamm.metadata.Endpoint;
import dev.klamm.partition.BrokerContext;
import dev.klamm.partition.Partitions;
import dev.klamm.peer.Peer;
import dev.klamm.protocol.LeaderAndIsr;
import dev.klamm.protocol.StopReplica;
import dev.klamm.zookeeper.ZooKeeperClient;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.Errors;

/**
 * Applies the controller's requests one at a time, and rejects those from an older controller or for an earlier
 * incarnation of this broker. Its state belongs to one loop; any loop may call it.
 */
public final class ControllerRequests {
    private final Loop loop;
    private final BrokerIdentity self;
    private final Partitions partitions;
    private final TopicConfigCache configs;
    private final StopReplicaRequests stops;
    private final StrayLogs strays;
    private final Consumer<List<LeaderAndIsr.Leader>> onLeaderAddresses;

    /** The replicas that a reassignment is still adding here. LeaderAndIsr says which, and UpdateMetadata does not. */
    private final Set<TopicPartition> adding = ConcurrentHashMap.newKeySet();

    private Future<?> lastTask;
    private int controllerEpoch = -1;
    private long lastSequence;
    private boolean closed;
    private volatile boolean busy;
    /** For the watchdog. Rises as each request begins, and as each partition takes its role or stops. */
    private final AtomicLong progress = new AtomicLong();

    public ControllerRequests(
            Loop loop,
            BrokerContext broker,
            Partitions partitions,
            ZooKeeperClient zooKeeper,
            Function<Endpoint, Peer> dial,
            Consumer<List<LeaderAndIsr.Leader>> onLeaderAddresses) {
        this.loop = loop;
        this.self = broker.self();
        this.partitions = partitions;
        this.configs = new TopicConfigCache(broker, zooKeeper);
        this.stops =
                new StopReplicaRequests(partitions, configs, zooKeeper, broker.remoteLogs(), progress::incrementAndGet);
        this.strays = new StrayLogs(
                loop,
                broker,
                partitions,
                zooKeeper,
                dial,
                work -> serialized(() -> closed ? Future.succeededFuture() : work.get()));
        this.onLeaderAddresses = onLeaderAddresses;
        Promise<Void> registered = Promise.promise();
        self.registered().thenRun(() -> loop.execute(registered::complete));
        this.lastTask = registered.future();
    }

    /** Fails if the topics' settings cannot be read. The controller then sends the request again. */
    public Future<LeaderAndIsr.Response> leaderAndIsr(LeaderAndIsr.Request request) {
        return serialized(() -> {
            Errors refusal =
                    checkEpochsAndSequence(request.controllerEpoch(), request.sequence(), request.brokerEpoch());
            if (refusal != Errors.NONE) {
                return Future.succeededFuture(new LeaderAndIsr.Response(refusal.code(), List.of()));
            }
            onLeaderAddresses.accept(request.liveLeaders());
            updateAdding(request);
            Map<String, Uuid> topicIds = new HashMap<>();
            request.topics().forEach(topic -> topicIds.put(topic.name(), topic.id()));
            return configs.loadMissing(topicIds)
                    .compose(loaded -> stopOmittedReplicas(request))
                    .compose(stopped -> {
                        var topics = request.topics().stream()
                                .map(this::becomeLeaderOrFollower)
                                .toList();
                        return allOf(topics).map(results -> new LeaderAndIsr.Response(Errors.NONE.code(), results));
                    });
        });
    }

    public Future<StopReplica.Response> stopReplica(StopReplica.Request request) {
        return serialized(() -> {
            Errors refusal =
                    checkEpochsAndSequence(request.controllerEpoch(), request.sequence(), request.brokerEpoch());
            if (refusal != Errors.NONE) {
                return Future.succeededFuture(new StopReplica.Response(refusal.code(), List.of()));
            }
            for (StopReplica.Topic topic : request.topics()) {
                topic.partitions().forEach(stop -> adding.remove(new TopicPartition(topic.name(), stop.index())));
            }
            return stops.apply(request.topics()).map(all -> new StopReplica.Response(Errors.NONE.code(), all));
        });
    }

    /** Whether a reassignment is still adding this broker's replica. Any thread may ask. */
    public boolean isBeingAdded(TopicPartition partition) {
        return adding.contains(partition);
    }

    /** The request under way, if there is one. Any thread may ask. */
    public List<Watchdog.Task> tasks() {
        return busy ? List.of(new Watchdog.Task(this, progress.get(), null)) : List.of();
    }

    /** Reads these topics' settings again, and applies them to their replicas here. */
    public Future<?> refreshConfigs(Collection<String> topics) {
        return serialized(() -> configs.refresh(topics).onSuccess(partitions::reconfigure));
    }

    public Future<?> refreshAllConfigs() {
        return serialized(() -> configs.refreshAll().onSuccess(partitions::reconfigure));
    }

    /** Passes a change of the broker's settings on to the topics that have no value of their own. */
    public Future<?> onBrokerConfigChanged() {
        return serialized(
                () -> Future.succeededFuture(configs.applyBrokerDefaults()).onSuccess(partitions::reconfigure));
    }

    /** Stops every replica for good, and completes once no work on their logs is under way. */
    public Future<Void> close() {
        return partitions.callerLoop().ask(loop, () -> {
            closed = true;
            return partitions.stopWhere(partition -> true);
        });
    }

    private <T> Future<T> serialized(Supplier<Future<T>> task) {
        return partitions.callerLoop().ask(loop, () -> {
            Future<T> outcome = lastTask.transform(done -> {
                        progress.incrementAndGet();
                        busy = true;
                        return task.get();
                    })
                    .andThen(done -> busy = false);
            lastTask = outcome;
            return outcome;
        });
    }

    private Errors checkEpochsAndSequence(int requestControllerEpoch, long requestSequence, long brokerEpoch) {
        if (closed || self.isStale(brokerEpoch)) {
            return Errors.STALE_BROKER_EPOCH;
        }
        // A request on a connection that the controller has abandoned may arrive after later requests.
        if (requestControllerEpoch < controllerEpoch
                || (requestControllerEpoch == controllerEpoch && requestSequence < lastSequence)) {
            return Errors.STALE_CONTROLLER_EPOCH;
        }
        controllerEpoch = requestControllerEpoch;
        lastSequence = requestSequence;
        return Errors.NONE;
    }

    private void updateAdding(LeaderAndIsr.Request request) {
        Set<TopicPartition> added = new HashSet<>();
        for (LeaderAndIsr.Topic topic : request.topics()) {
            for (LeaderAndIsr.Partition state : topic.partitions()) {
                var partition = new TopicPartition(topic.name(), state.index());
                if (state.addingReplicas().contains(self.id())) {
                    added.add(partition);
                } else {
                    adding.remove(partition);
                }
            }
        }
        adding.addAll(added);
        if (request.type() == LeaderAndIsr.FULL) {
            adding.retainAll(added);
        }
    }

    /** Stops the replicas that a full LeaderAndIsr omits. Their files stay while ZooKeeper assigns them here. */
    private Future<Void> stopOmittedReplicas(LeaderAndIsr.Request request) {
        if (request.type() != LeaderAndIsr.FULL) {
            return Future.succeededFuture();
        }
        Set<TopicPartition> named = new HashSet<>();
        for (LeaderAndIsr.Topic topic : request.topics()) {
            topic.partitions().forEach(state -> named.add(new TopicPartition(topic.name(), state.index())));
        }
        strays.checkAllBut(named);
        return partitions.stopWhere(partition -> !named.contains(partition));
    }

    private Future<LeaderAndIsr.TopicResult> becomeLeaderOrFollower(LeaderAndIsr.Topic topic) {
        if (closed) {
            return Future.failedFuture(Errors.BROKER_NOT_AVAILABLE.exception());
        }
        TopicConfig config = configs.of(topic.name());
        List<Future<LeaderAndIsr.PartitionResult>> results = new ArrayList<>();
        for (LeaderAndIsr.Partition state : topic.partitions()) {
            var partition = new TopicPartition(topic.name(), state.index());
            strays.onNamed(partition);
            Future<Errors> applied = config == null
                    ? Future.succeededFuture(Errors.KAFKA_STORAGE_ERROR)
                    : partitions.withManager(
                            partition, manager -> manager.becomeLeaderOrFollower(partition, topic.id(), config, state));
            results.add(applied.map(error -> {
                progress.incrementAndGet();
                return new LeaderAndIsr.PartitionResult(state.index(), error.code());
            }));
        }
        return allOf(results).map(all -> new LeaderAndIsr.TopicResult(topic.id(), all));
    }

    private static <T> Future<List<T>> allOf(List<Future<T>> futures) {
        return Future.join(futures)
                .map(all -> futures.stream().map(Future::result).toList());
    }
}
