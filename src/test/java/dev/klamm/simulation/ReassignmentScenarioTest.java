package dev.klamm.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.zookeeper.znode.ReassignmentZnode;
import dev.klamm.zookeeper.znode.TopicZnode.Replicas;
import dev.klamm.zookeeper.znode.Write;
import dev.klamm.zookeeper.znode.ZnodePaths;
import io.vertx.core.Future;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.AlterPartitionReassignmentsResponseData;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Reassignments. Broker 1 is the controller, and the partition starts on 2 and 3 with a minimum ISR of 2. */
class ReassignmentScenarioTest {
    private final SimulatedCluster cluster = SimulatedCluster.of(5, Map.of());
    private final TopicPartition partition =
            cluster.createPartition("t", List.of(2, 3), Map.of("min.insync.replicas", "2"));
    /** The brokers whose fetches never arrive in time. */
    private final Set<Integer> stalled = new HashSet<>();

    @BeforeEach
    void letBrokersStall() {
        cluster.network.intercept(
                (from, to, request) -> request instanceof FetchRequestData && stalled.contains(from) ? 600_000 : 0);
    }

    @Test
    void oldReplicasServeUntilTheNewAreInSyncAndThenLoseTheirLogs() {
        stalled.add(5);

        assertThat(move(4, 5)).isEqualTo(Errors.NONE);
        cluster.awaitIsr(partition, 2, 3, 4);
        cluster.write(partition);
        assertThat(cluster.replicas(partition))
                .isEqualTo(new Replicas(List.of(4, 5, 2, 3), List.of(4, 5), List.of(2, 3)));
        assertThat(cluster.state(partition).leader()).isEqualTo(2);

        stalled.clear();
        endsOn(4, 5);
        assertThat(cluster.state(partition).leader()).isEqualTo(4);
        assertThat(cluster.broker(2).disk.existing()).isEmpty();
    }

    @Test
    void addingReplicaDoesNotRaiseTheMinimumIsrOfALoneReplicaBeforeItIsInSync() {
        TopicPartition lone = cluster.createPartition("lone", List.of(2), Map.of("min.insync.replicas", "2"));
        stalled.add(4);

        cluster.await(cluster.reassign(lone, List.of(2, 4)));

        assertThat(cluster.await(cluster.clients.write(lone, 2))).isEqualTo(Errors.NONE);
    }

    @Test
    void nextControllerFinishesTheMove() {
        stalled.add(4);
        move(2, 4);

        cluster.broker(1).kill();
        cluster.await("another takes over", () -> cluster.controllerEpoch() > 1);
        cluster.broker(1).start();
        stalled.clear();

        endsOn(2, 4);
    }

    @Test
    void cancelledMoveEndsAtOnceEvenWhileAnOldReplicaIsDown() {
        cluster.broker(3).kill();
        stalled.add(4);
        move(2, 4);

        assertThat(cancel()).isEqualTo(Errors.NONE);

        assertThat(cluster.replicas(partition)).isEqualTo(Replicas.of(List.of(2, 3)));
        assertThat(cluster.broker(4).disk.existing()).isEmpty();
        assertThat(cancel()).isEqualTo(Errors.NO_REASSIGNMENT_IN_PROGRESS);
    }

    @Test
    void cancelledMoveKeepsAnAddingReplicaForAsLongAsTheRecordsNeedIt() {
        stalled.add(5);
        move(4, 5);
        cluster.awaitIsr(partition, 2, 3, 4);
        cluster.broker(3).kill();
        cluster.write(partition);

        cancel();

        assertThat(cluster.replicas(partition)).isEqualTo(new Replicas(List.of(2, 3, 4), List.of(4), List.of(4)));
        cluster.write(partition);
        cluster.broker(3).start();
        endsOn(2, 3);
    }

    @Test
    void newTargetReplacesTheOld() {
        stalled.add(4);
        move(2, 4);

        move(5, 3);

        endsOn(5, 3);
    }

    @Test
    void lowerFactorWaitsUntilTheReplicasThatStayAreInSync() {
        move(2, 3, 4);
        endsOn(2, 3, 4);
        cluster.broker(4).kill();
        cluster.write(partition);

        move(3, 4);
        cluster.world.runFor(5000);
        assertThat(cluster.state(partition).isr()).containsExactly(2, 3);

        cluster.broker(4).start();
        endsOn(3, 4);
    }

    @Test
    void brokerThatWasAwayDeletesItsLogWhenItReturnsUnderAnotherController() {
        cluster.broker(3).kill();
        move(2, 4);
        cluster.await("the move ends", () -> !cluster.replicas(partition).isMoving());
        cluster.broker(1).kill();
        cluster.broker(1).start();
        cluster.await("another term begins", () -> cluster.controllerEpoch() > 1);
        assertThat(cluster.broker(3).disk.existing()).hasSize(1);

        cluster.broker(3).start();

        endsOn(2, 4);
    }

    @Test
    void editOfTheTopicsZnodeDeletesNoLogThatHoldsItsRecords() {
        byte[] edited = SimulatedCluster.topicZnode(cluster.topicId("t"), List.of(List.of(4, 5)));
        cluster.zooKeeper.write(Write.set(ZnodePaths.topic("t"), edited, Write.ANY_VERSION));
        cluster.world.runFor(1000);
        cluster.broker(1).kill();
        cluster.world.runFor(5000);

        assertThat(List.of(2, 3))
                .allMatch(id -> cluster.broker(id).disk.log(partition).endOffset() == 1);
    }

    @Test
    void deletingATopicEndsItsMove() {
        stalled.add(4);
        move(2, 4);

        cluster.deleteTopic("t");
        cluster.settle();

        assertThat(cluster.brokers()).allMatch(broker -> broker.disk.existing().isEmpty());
    }

    @Test
    void topicWithMorePartitionsThanFitOneWriteMovesWhole() {
        cluster.createTopic("wide", Collections.nCopies(1100, List.of(4)), Map.of());
        cluster.settle();
        Map<TopicPartition, List<Integer>> plan = new HashMap<>();
        IntStream.range(0, 1100).forEach(index -> plan.put(new TopicPartition("wide", index), List.of(5)));

        writePlan(new ReassignmentZnode(plan).toBytes());
        cluster.settle();

        assertThat(cluster.assignment()).containsAllEntriesOf(plan);
    }

    @Test
    void planShrinksAsItsMovesEndAndOutlivesItsController() {
        TopicPartition quick = cluster.createPartition("quick", List.of(2), Map.of());
        stalled.add(4);

        writePlan(new ReassignmentZnode(Map.of(partition, List.of(2, 4), quick, List.of(5))).toBytes());
        cluster.world.runFor(1000);
        byte[] left = cluster.zooKeeper
                .get(ZnodePaths.REASSIGN_PARTITIONS)
                .orElseThrow()
                .data();
        assertThat(ReassignmentZnode.parse(left).targets()).isEqualTo(Map.of(partition, List.of(2, 4)));

        cluster.broker(1).kill();
        cluster.broker(1).start();
        stalled.clear();
        endsOn(2, 4);
    }

    @Test
    void cancelledMoveLeavesThePlan() {
        stalled.add(4);
        writePlan(new ReassignmentZnode(Map.of(partition, List.of(2, 4))).toBytes());
        cluster.await("the move begins", () -> cluster.replicas(partition).isMoving());

        cancel();

        assertThat(cluster.has(ZnodePaths.REASSIGN_PARTITIONS)).isFalse();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{'topic':'u','partition':0,'replicas':[9]}",
                "{'topic':'u','partition':0,'replicas':[-1]}",
                "{'topic':'u','partition':0,'replicas':[4,4]}",
                "{'topic':'u','partition':0,'replicas':[]}",
                "{'topic':'u','partition':0,'replicas':[4.5]}",
                "{'topic':'u','partition':0,'replicas':[4294967300]}",
                "{'topic':'u','partition':0,'replicas':[null]}",
                "{'topic':'u','partition':0}",
                "{'topic':'u','partition':1,'replicas':[4]}",
                "{'topic':'v','partition':0,'replicas':[4]}",
                "{'topic':'t','partition':0,'replicas':[2,3]}",
                "{'topic':"
            })
    void planWithOneBadEntryIsRemovedAndChangesNothing(String entry) {
        cluster.createPartition("u", List.of(2), Map.of());
        Map<TopicPartition, List<Integer>> before = cluster.assignment();

        String plan = "{'version':1,'partitions':[{'topic':'t','partition':0,'replicas':[4,5]}," + entry + "]}";
        writePlan(plan.replace('\'', '"').getBytes(UTF_8));
        cluster.settle();

        assertThat(cluster.assignment()).isEqualTo(before);
        assertThat(cluster.state(partition).leaderEpoch()).isZero();
    }

    private Errors move(Integer... target) {
        return outcomeOf(cluster.reassign(partition, List.of(target)));
    }

    private Errors cancel() {
        return outcomeOf(cluster.reassign(partition, null));
    }

    private Errors outcomeOf(Future<AlterPartitionReassignmentsResponseData> response) {
        return Errors.forCode(
                cluster.await(response).responses().get(0).partitions().get(0).errorCode());
    }

    private void writePlan(byte[] plan) {
        cluster.zooKeeper.write(Write.create(ZnodePaths.REASSIGN_PARTITIONS, plan));
    }

    private void endsOn(Integer... replicas) {
        cluster.settleAndAudit();
        assertThat(cluster.replicas(partition)).isEqualTo(Replicas.of(List.of(replicas)));
        cluster.write(partition);
    }
}
