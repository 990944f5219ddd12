package dev.klamm.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.zookeeper.znode.ConfigChangeZnode;
import dev.klamm.zookeeper.znode.ConfigZnode;
import dev.klamm.zookeeper.znode.TopicZnode;
import dev.klamm.zookeeper.znode.Write;
import dev.klamm.zookeeper.znode.ZnodePaths;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;

/** The default minimum ISR, and the growth of topics that were created with no factor. Broker 1 is the controller. */
class DefaultsScenarioTest {
    private static final TopicPartition FIRST = new TopicPartition("t", 0);
    private static final TopicPartition SECOND = new TopicPartition("t", 1);
    private static final Map<String, String> ONE = Map.of("min.insync.replicas", "1");

    /** The brokers whose fetches never arrive in time. */
    private final Set<Integer> stalled = new HashSet<>();

    @Test
    void lastOfThreeReplicasTakesWritesOnlyUntilTheClusterIsFinalized() {
        SimulatedCluster cluster = SimulatedCluster.of(4, Map.of());
        cluster.createPartition("t", List.of(2, 3, 4), Map.of());
        assertThat(writeToTheLastReplica(cluster)).isEqualTo(Errors.NONE);

        finalizeCluster(cluster);

        assertThat(cluster.await(cluster.clients.write(FIRST, 2))).isEqualTo(Errors.NOT_ENOUGH_REPLICAS);
        cluster.broker(3).start();
        cluster.write(FIRST);
    }

    @Test
    void minimumOfOneOnTheTopicMeansOne() {
        SimulatedCluster cluster = finalizeCluster(SimulatedCluster.of(4, Map.of()));
        cluster.createPartition("t", List.of(2, 3, 4), ONE);

        assertThat(writeToTheLastReplica(cluster)).isEqualTo(Errors.NONE);
    }

    @Test
    void minimumOfOneInTheFileMeansOne() {
        SimulatedCluster cluster = finalizeCluster(SimulatedCluster.of(4, ONE));
        cluster.createPartition("t", List.of(2, 3, 4), Map.of());

        assertThat(writeToTheLastReplica(cluster)).isEqualTo(Errors.NONE);
    }

    @Test
    void minimumOfOneForAllBrokersMeansOne() {
        SimulatedCluster cluster = finalizeCluster(SimulatedCluster.of(4, Map.of()));
        cluster.createPartition("t", List.of(2, 3, 4), Map.of());
        assertThat(writeToTheLastReplica(cluster)).isEqualTo(Errors.NOT_ENOUGH_REPLICAS);

        cluster.zooKeeper.write(
                Write.create(ZnodePaths.CONFIG + "/" + ZnodePaths.BROKER_ENTITIES),
                Write.create(
                        ZnodePaths.config(ZnodePaths.BROKER_ENTITIES, "<default>"), new ConfigZnode(ONE).toBytes()),
                Write.createSequential(
                        ZnodePaths.CONFIG_CHANGE_PREFIX,
                        new ConfigChangeZnode(ZnodePaths.BROKER_ENTITIES, "<default>").toBytes()));
        cluster.world.runFor(500);

        assertThat(cluster.await(cluster.clients.write(FIRST, 2))).isEqualTo(Errors.NONE);
    }

    @Test
    void minimumFollowsMovesAndDoesNotCountReplicasThatAreBeingAdded() {
        SimulatedCluster cluster = finalizeCluster(SimulatedCluster.of(4, Map.of()));
        cluster.createPartition("t", List.of(2), Map.of());
        stallFetches(cluster, 3, 4);

        cluster.await(cluster.reassign(FIRST, List.of(2, 3, 4)));
        assertThat(cluster.await(cluster.clients.write(FIRST, 2))).isEqualTo(Errors.NONE);
        assertThat(cluster.replicas(FIRST).adding()).containsExactly(3, 4);

        stalled.clear();
        cluster.settle();
        assertThat(cluster.state(FIRST).eligibleMinIsr()).isEqualTo(2);

        cluster.await(cluster.reassign(FIRST, List.of(2, 3)));
        cluster.settleAndAudit();
        assertThat(writeToTheLastReplica(cluster)).isEqualTo(Errors.NONE);
    }

    @Test
    void topicGrowsToThreeReplicasAcrossAChangeOfController() {
        SimulatedCluster cluster = SimulatedCluster.of(1, Map.of());
        createGrowing(cluster, List.of(1), 6);
        cluster.createPartition("explicit", List.of(1), Map.of());

        join(cluster, 2);
        assertThat(assigned(cluster)).allMatch(replicas -> replicas.all().size() == 2);

        cluster.broker(1).kill();
        cluster.await("broker 2 takes over", () -> cluster.controllerId() == 2);
        join(cluster, 1, 3, 4);

        assertThat(assigned(cluster)).allMatch(replicas -> replicas.all().size() == 3);
        assertThat(stored(cluster).growing()).isEmpty();
        assertThat(cluster.replicas(new TopicPartition("explicit", 0)).all()).containsExactly(1);
    }

    @Test
    void reassignmentEndsTheGrowthOfItsPartitionEvenIfItChangesNothing() {
        SimulatedCluster cluster = SimulatedCluster.of(2, Map.of());
        createGrowing(cluster, List.of(1, 2), 3);

        cluster.await(cluster.reassign(FIRST, List.of(1, 2)));
        cluster.await(cluster.reassign(SECOND, List.of(2)));
        cluster.broker(1).kill();
        join(cluster, 1, 3);

        assertThat(assigned(cluster))
                .extracting(replicas -> replicas.all().size())
                .containsExactly(2, 1, 3);
    }

    @Test
    void cancelledGrowthDoesNotBeginAgain() {
        SimulatedCluster cluster = SimulatedCluster.of(2, Map.of());
        createGrowing(cluster, List.of(1, 2), 1);
        stallFetches(cluster, 3);
        cluster.broker(3).start();
        cluster.await("the growth begins", () -> cluster.replicas(FIRST).isMoving());

        cluster.await(cluster.reassign(FIRST, null));
        stalled.clear();
        join(cluster, 4);

        assertThat(cluster.replicas(FIRST).all()).containsExactly(1, 2);
    }

    @Test
    void defaultFactorThatTheOperatorSetsLimitsTheGrowth() {
        SimulatedCluster cluster = SimulatedCluster.of(1, Map.of("default.replication.factor", "1"));
        createGrowing(cluster, List.of(1), 1);

        join(cluster, 2, 3);

        assertThat(cluster.replicas(FIRST).all()).containsExactly(1);
    }

    @Test
    void wideTopicGrowsSomePartitionsAtATime() {
        SimulatedCluster cluster = SimulatedCluster.of(2, Map.of());
        createGrowing(cluster, List.of(1, 2), 600);
        stallFetches(cluster, 3);
        cluster.broker(3).start();
        cluster.world.runFor(2000);
        assertThat(assigned(cluster)).filteredOn(TopicZnode.Replicas::isMoving).hasSize(500);

        stalled.clear();
        cluster.settle();
        assertThat(assigned(cluster)).allMatch(replicas -> replicas.all().size() == 3);
    }

    private void stallFetches(SimulatedCluster cluster, Integer... brokers) {
        stalled.addAll(List.of(brokers));
        cluster.network.intercept(
                (from, to, request) -> request instanceof FetchRequestData && stalled.contains(from) ? 600_000 : 0);
    }

    private static SimulatedCluster finalizeCluster(SimulatedCluster cluster) {
        if (!cluster.has(ZnodePaths.KLAMM)) {
            cluster.zooKeeper.write(Write.create(ZnodePaths.KLAMM));
        }
        cluster.zooKeeper.write(Write.create(ZnodePaths.FINALIZED));
        cluster.world.runFor(500);
        return cluster;
    }

    private static Errors writeToTheLastReplica(SimulatedCluster cluster) {
        cluster.broker(3).kill();
        cluster.broker(4).kill();
        cluster.awaitIsr(FIRST, 2);
        cluster.world.runFor(500);
        return cluster.await(cluster.clients.write(FIRST, 2));
    }

    private static void createGrowing(SimulatedCluster cluster, List<Integer> replicas, int partitions) {
        cluster.createTopic("t", Collections.nCopies(partitions, replicas), Map.of());
        TopicZnode topic = stored(cluster);
        Set<Integer> all = topic.partitions().keySet();
        byte[] growing = new TopicZnode(topic.id(), topic.partitions(), all).toBytes();
        cluster.zooKeeper.write(Write.set(ZnodePaths.topic("t"), growing, Write.ANY_VERSION));
        cluster.settle();
        cluster.write(FIRST);
    }

    private static void join(SimulatedCluster cluster, int... brokers) {
        for (int id : brokers) {
            cluster.broker(id).start();
        }
        cluster.world.runFor(2000);
        cluster.settleAndAudit();
    }

    private static List<TopicZnode.Replicas> assigned(SimulatedCluster cluster) {
        return List.copyOf(stored(cluster).partitions().values());
    }

    private static TopicZnode stored(SimulatedCluster cluster) {
        return TopicZnode.parse(
                cluster.zooKeeper.get(ZnodePaths.topic("t")).orElseThrow().data());
    }
}
