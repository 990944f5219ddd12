package dev.klamm.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.config.BrokerConfig;
import dev.klamm.controller.term.ClusterEvent;
import dev.klamm.metadata.ClusterImage;
import dev.klamm.metadata.Features;
import dev.klamm.protocol.Apis;
import dev.klamm.protocol.UpdateMetadata;
import dev.klamm.zookeeper.znode.ConfigChangeZnode;
import dev.klamm.zookeeper.znode.ConfigZnode;
import dev.klamm.zookeeper.znode.ControllerEpochZnode;
import dev.klamm.zookeeper.znode.ControllerZnode;
import dev.klamm.zookeeper.znode.PartitionStateZnode;
import dev.klamm.zookeeper.znode.TopicZnode;
import dev.klamm.zookeeper.znode.Write;
import dev.klamm.zookeeper.znode.Znode;
import dev.klamm.zookeeper.znode.ZnodePaths;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import org.apache.kafka.common.ElectionType;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.AlterPartitionReassignmentsRequestData;
import org.apache.kafka.common.message.AlterPartitionReassignmentsResponseData;
import org.apache.kafka.common.message.ElectLeadersRequestData;
import org.apache.kafka.common.message.ElectLeadersResponseData;
import org.apache.kafka.common.protocol.Errors;

/** Brokers, ZooKeeper, the network and clients in one {@link SimulatedWorld}, with an operator's view of them. */
final class SimulatedCluster {
    static final int FAILURE_TIMEOUT_MS = 900;
    static final long AWAIT_TIMEOUT_MS = 60_000;

    /** Time is scaled down, so that a run of seconds sees what a real cluster would in minutes. */
    private static final Map<String, String> SETTINGS = Map.of(
            "failure.detection.timeout.ms", Integer.toString(FAILURE_TIMEOUT_MS),
            "controller.socket.timeout.ms", "1000",
            "replica.lag.time.max.ms", "600",
            "replica.fetch.wait.max.ms", "200",
            "replica.fetch.backoff.ms", "200",
            "replica.fetch.max.bytes", Integer.toString(4 * SingleRecordBatch.SIZE_BYTES),
            "replica.socket.timeout.ms", "700");

    final SimulatedWorld world;
    final DisabledRule disabledRule;
    final BrokerConfig config;
    final FakeZooKeeper zooKeeper;
    final FakeNetwork network;
    final InvariantChecker invariants;
    final SimulatedClients clients;
    final Features features = new Features();
    final List<ClusterEvent> events = new ArrayList<>();

    /** The controller epochs in which partitions were announced before the whole cluster was read. */
    final Set<Integer> termsWithEarlyFailover = new HashSet<>();

    /** Brokers that register as those of the last release do, from their next start. */
    final Set<Integer> ofLastRelease = new HashSet<>();

    /** The cluster that this one may mirror, or null. To be set before its brokers start. */
    SimulatedCluster other;

    /** Null unless the brokers serve share groups. To be set before they start. */
    ShareLedger shares;

    long lastProducerId;
    long lastToken;
    private final Map<Integer, SimulatedBroker> brokers = new TreeMap<>();
    private final Map<String, Uuid> topicIds = new HashMap<>();

    SimulatedCluster(SimulatedWorld world, DisabledRule disabledRule, Map<String, String> settings) {
        this.world = world;
        this.disabledRule = disabledRule;
        this.config = configWith(settings);
        this.zooKeeper = new FakeZooKeeper(disabledRule);
        this.network = new FakeNetwork(world);
        this.invariants = new InvariantChecker(this);
        this.clients = new SimulatedClients(this);
        network.intercept(RuleDisabler.onTheWire(this));
        network.intercept((from, to, request) -> {
            if (request instanceof UpdateMetadata.Request update && update.type() == UpdateMetadata.KNOWN_PARTITIONS) {
                termsWithEarlyFailover.add(update.controllerEpoch());
            }
            return 0;
        });
    }

    static BrokerConfig configWith(Map<String, String> settings) {
        Map<String, String> all = new HashMap<>(SETTINGS);
        all.putAll(settings);
        return BrokerConfig.of(all);
    }

    /** For a scenario that is driven by hand. */
    static SimulatedCluster of(int brokers, Map<String, String> settings) {
        return new SimulatedCluster(new SimulatedWorld(0), DisabledRule.NONE, settings).start(brokers);
    }

    /** Starts brokers 1 to {@code count}, of which the first is the controller. */
    SimulatedCluster start(int count) {
        return start(1, count);
    }

    SimulatedCluster start(int firstId, int count) {
        for (int id = firstId; id < firstId + count; id++) {
            SimulatedBroker broker = broker(id);
            broker.start();
            await("broker " + id + " joins", () -> broker.image().broker(broker.id) != null);
        }
        return this;
    }

    SimulatedBroker broker(int id) {
        return brokers.computeIfAbsent(id, absent -> new SimulatedBroker(this, id));
    }

    List<SimulatedBroker> brokers() {
        return List.copyOf(brokers.values());
    }

    void createTopic(String name, List<List<Integer>> assignment, Map<String, String> overrides) {
        topicIds.put(name, world.randomId());
        world.note("topic " + name + " is created on " + (assignment.size() < 10 ? assignment : "many partitions"));
        zooKeeper.write(
                Write.create(ZnodePaths.topicConfig(name), new ConfigZnode(overrides).toBytes()),
                Write.create(ZnodePaths.topic(name), topicZnode(topicId(name), assignment)));
    }

    /** Gives the topic's only partition, once it is in sync and has one record. */
    TopicPartition createPartition(String topic, List<Integer> replicas, Map<String, String> overrides) {
        var partition = new TopicPartition(topic, 0);
        createTopic(topic, List.of(replicas), overrides);
        await(
                partition + " is in sync",
                () -> findState(partition)
                        .filter(state -> state.isr().containsAll(replicas))
                        .isPresent());
        write(partition);
        return partition;
    }

    static byte[] topicZnode(Uuid id, List<List<Integer>> assignment) {
        SortedMap<Integer, TopicZnode.Replicas> partitions = new TreeMap<>();
        assignment.forEach(replicas -> partitions.put(partitions.size(), TopicZnode.Replicas.of(replicas)));
        return new TopicZnode(id, partitions).toBytes();
    }

    /** Expires every session, and replaces ZooKeeper's data. */
    void replaceZooKeeper(Map<String, Znode> tree, String description) {
        brokers().forEach(broker -> broker.session().expire());
        world.note("ZooKeeper comes back with " + description);
        zooKeeper.restore(tree);
    }

    void deleteTopic(String name) {
        world.note("topic " + name + " is to be deleted");
        zooKeeper.write(Write.create(ZnodePaths.deleteTopic(name)));
    }

    /** Only the controller sees the change: only brokers that may mirror watch for config notifications. */
    void reconfigure(String topic, Map<String, String> overrides) {
        zooKeeper.write(
                Write.set(ZnodePaths.topicConfig(topic), new ConfigZnode(overrides).toBytes(), Write.ANY_VERSION),
                Write.createSequential(
                        ZnodePaths.CONFIG_CHANGE_PREFIX,
                        new ConfigChangeZnode(ZnodePaths.TOPIC_ENTITIES, topic).toBytes()));
    }

    /** Asks the current controller. A null target cancels the partition's reassignment. */
    Future<AlterPartitionReassignmentsResponseData> reassign(TopicPartition partition, List<Integer> target) {
        world.note(partition + (target == null ? " is to stay" : " is to move to " + target));
        var requested = new AlterPartitionReassignmentsRequestData.ReassignablePartition()
                .setPartitionIndex(partition.partition())
                .setReplicas(target);
        var topic = new AlterPartitionReassignmentsRequestData.ReassignableTopic()
                .setName(partition.topic())
                .setPartitions(List.of(requested));
        return clients.call(
                controllerId(),
                Apis.ALTER_PARTITION_REASSIGNMENTS,
                new AlterPartitionReassignmentsRequestData().setTopics(List.of(topic)));
    }

    Future<ElectLeadersResponseData> elect(ElectionType type, TopicPartition partition) {
        var request = new ElectLeadersRequestData().setElectionType(type.value).setTimeoutMs(500);
        request.topicPartitions()
                .add(new ElectLeadersRequestData.TopicPartitions()
                        .setTopic(partition.topic())
                        .setPartitions(List.of(partition.partition())));
        return clients.call(controllerId(), Apis.ELECT_LEADERS, request);
    }

    TopicZnode.Replicas replicas(TopicPartition partition) {
        return TopicZnode.parse(zooKeeper
                        .get(ZnodePaths.topic(partition.topic()))
                        .orElseThrow()
                        .data())
                .partitions()
                .get(partition.partition());
    }

    /** The id that the topic of this name was last created with. */
    Uuid topicId(String name) {
        return topicIds.get(name);
    }

    /** The id for a topic that a broker is about to create, which may take it several attempts. */
    Uuid reserveTopicId(String name) {
        return topicIds.computeIfAbsent(name, absent -> world.randomId());
    }

    /** Empty if there is no such topic. */
    Optional<Map<String, String>> findSettings(String topic) {
        return zooKeeper
                .get(ZnodePaths.topicConfig(topic))
                .map(node -> ConfigZnode.parse(node.data()).config());
    }

    /** Null until the broker has a replica of the partition. */
    FakeLog leadersLog(TopicPartition partition) {
        return broker(state(partition).leader()).disk.log(partition);
    }

    boolean has(String path) {
        return zooKeeper.get(path).isPresent();
    }

    /** Every partition in ZooKeeper, with its replicas. */
    Map<TopicPartition, List<Integer>> assignment() {
        Map<TopicPartition, List<Integer>> all = new LinkedHashMap<>();
        for (String topic : zooKeeper.children(ZnodePaths.TOPICS)) {
            TopicZnode.parse(
                            zooKeeper.get(ZnodePaths.topic(topic)).orElseThrow().data())
                    .partitions()
                    .forEach((index, replicas) -> all.put(new TopicPartition(topic, index), replicas.all()));
        }
        return all;
    }

    Optional<PartitionStateZnode> findState(TopicPartition partition) {
        return zooKeeper
                .get(ZnodePaths.partitionState(partition.topic(), partition.partition()))
                .map(node -> PartitionStateZnode.parse(node.data()));
    }

    PartitionStateZnode state(TopicPartition partition) {
        return findState(partition).orElseThrow();
    }

    int controllerId() {
        return zooKeeper
                .get(ZnodePaths.CONTROLLER)
                .map(node -> ControllerZnode.parse(node.data()).brokerId())
                .orElse(ClusterImage.NO_CONTROLLER);
    }

    int controllerEpoch() {
        return zooKeeper
                .get(ZnodePaths.CONTROLLER_EPOCH)
                .map(node -> ControllerEpochZnode.parse(node.data()).epoch())
                .orElse(0);
    }

    void onEvent(ClusterEvent event) {
        events.add(event);
        if (!(event instanceof ClusterEvent.LeaderChanged || event instanceof ClusterEvent.IsrChanged)) {
            world.note(event.toString());
        }
    }

    /** Runs until the condition holds, and returns how long that took. */
    long await(String what, BooleanSupplier condition) {
        long startMs = world.nowMs();
        while (!condition.getAsBoolean()) {
            if (world.nowMs() - startMs > AWAIT_TIMEOUT_MS) {
                throw new AssertionError(world.report("It never happened that " + what));
            }
            world.runFor(1 + (world.nowMs() - startMs) / 50);
        }
        return world.nowMs() - startMs;
    }

    void awaitLeader(TopicPartition partition, int leader) {
        await(leader + " leads " + partition, () -> state(partition).leader() == leader);
    }

    void awaitIsr(TopicPartition partition, Integer... members) {
        await(
                "the ISR is " + List.of(members),
                () -> Set.copyOf(state(partition).isr()).equals(Set.of(members)));
    }

    <T> T await(Future<T> response) {
        await("a response came", response::isComplete);
        assertThat(response.cause()).isNull();
        return response.result();
    }

    /** Waits until the cluster is healthy. */
    void settle() {
        long endMs = world.nowMs() + AWAIT_TIMEOUT_MS;
        for (Optional<String> problem = RecoveryCheck.problemOf(this);
                problem.isPresent();
                problem = RecoveryCheck.problemOf(this)) {
            if (world.nowMs() > endMs) {
                world.violate(Invariant.RECOVERS_ONCE_FAULTS_STOP, problem.get());
            }
            world.runFor(100);
        }
    }

    /** Waits until the cluster is healthy, and checks that every replica has all that was acknowledged. */
    void settleAndAudit() {
        settle();
        assignment().forEach(invariants::checkFinalLogs);
        world.runFor(0);
    }

    /** Writes one record with {@code acks=all} to the stored leader, and tries again until it is acknowledged. */
    void write(TopicPartition partition) {
        long endMs = world.nowMs() + AWAIT_TIMEOUT_MS;
        while (await(clients.write(partition, state(partition).leader())) != Errors.NONE) {
            if (world.nowMs() > endMs) {
                world.violate(Invariant.RECOVERS_ONCE_FAULTS_STOP, partition + " takes no writes");
            }
            world.runFor(20);
        }
    }
}
