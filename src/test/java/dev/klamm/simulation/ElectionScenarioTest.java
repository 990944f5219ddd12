package dev.klamm.simulation;

import static dev.klamm.metadata.PartitionInfo.NO_LEADER;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.kafka.common.ElectionType.PREFERRED;
import static org.apache.kafka.common.ElectionType.UNCLEAN;
import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.controller.term.ClusterEvent;
import dev.klamm.zookeeper.znode.ConfigChangeZnode;
import dev.klamm.zookeeper.znode.ConfigZnode;
import dev.klamm.zookeeper.znode.PartitionListZnode;
import dev.klamm.zookeeper.znode.Write;
import dev.klamm.zookeeper.znode.ZnodePaths;
import io.vertx.core.Future;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.ElectionType;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.ElectLeadersResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Elections that an operator or a setting calls for. Broker 1 is the controller and holds no replica. */
class ElectionScenarioTest {
    private static final String UNCLEAN_ENABLE = "unclean.leader.election.enable";

    private SimulatedCluster cluster;
    private TopicPartition partition;

    @Test
    void partitionWaitsForItsLastReplicaInSyncUnlessToldOtherwise() {
        leaveOnlyReplicasThatAreBehind(Map.of());
        assertThat(cluster.state(partition).leader()).isEqualTo(NO_LEADER);

        cluster.broker(2).start();

        cluster.awaitLeader(partition, 2);
        cluster.settleAndAudit();
    }

    @Test
    void topicThatAllowsItIsLedByTheMostCompleteLogThatRuns() {
        start(Map.of(), Map.of(UNCLEAN_ENABLE, "true"));
        fallBehindOneByOne();
        cluster.invariants.release(partition);
        cluster.broker(2).kill();
        cluster.broker(3).start();
        cluster.broker(4).start();
        cluster.world.runFor(2000);
        assertThat(cluster.state(partition).leader())
                .as("while 2 is only a suspect")
                .isEqualTo(2);

        cluster.awaitLeader(partition, 4);

        assertThat(cluster.events)
                .anyMatch(event -> event instanceof ClusterEvent.LeaderChanged change && change.unclean());
    }

    @Test
    void allowingItForTheTopicElectsAtOnce() {
        leaveOnlyReplicasThatAreBehind(Map.of());
        cluster.invariants.release(partition);

        cluster.reconfigure("t", Map.of(UNCLEAN_ENABLE, "true"));

        cluster.awaitLeader(partition, 4);
    }

    @Test
    void allowingItForAllBrokersElectsAtOnceWhereTheTopicDoesNotForbidIt() {
        leaveOnlyReplicasThatAreBehind(Map.of(UNCLEAN_ENABLE, "false"));
        cluster.zooKeeper.write(
                Write.create(ZnodePaths.CONFIG + "/" + ZnodePaths.BROKER_ENTITIES),
                Write.create(
                        ZnodePaths.config(ZnodePaths.BROKER_ENTITIES, "<default>"),
                        new ConfigZnode(Map.of(UNCLEAN_ENABLE, "true")).toBytes()),
                Write.createSequential(
                        ZnodePaths.CONFIG_CHANGE_PREFIX,
                        new ConfigChangeZnode(ZnodePaths.BROKER_ENTITIES, "<default>").toBytes()));
        cluster.world.runFor(1000);
        assertThat(cluster.state(partition).leader()).isEqualTo(NO_LEADER);
        cluster.invariants.release(partition);

        cluster.reconfigure("t", Map.of());

        cluster.awaitLeader(partition, 4);
    }

    @Test
    void operatorsUncleanElectionEndsTheWait() {
        leaveOnlyReplicasThatAreBehind(Map.of());
        cluster.invariants.release(partition);
        assertThat(elect(PREFERRED)).isEqualTo(Errors.PREFERRED_LEADER_NOT_AVAILABLE);

        assertThat(elect(UNCLEAN)).isEqualTo(Errors.NONE);

        assertThat(cluster.broker(3).image().partition("t", 0).leader()).isEqualTo(4);
        assertThat(elect(UNCLEAN)).isEqualTo(Errors.ELECTION_NOT_NEEDED);
        cluster.broker(2).start();
        cluster.settleAndAudit();
    }

    @Test
    void uncleanElectionSaysWhyItWaitsForTheSessionOfADeadLeader() {
        start(Map.of(), Map.of());
        fallBehindOneByOne();
        cluster.invariants.release(partition);
        cluster.broker(2).kill();
        cluster.broker(4).start();
        cluster.world.runFor(1000);

        var refusal = resultOf(cluster.elect(UNCLEAN, partition));
        assertThat(refusal.errorCode()).isEqualTo(Errors.REQUEST_TIMED_OUT.code());
        assertThat(refusal.errorMessage()).contains("broker 2 does not answer", "session has not ended");

        cluster.await("the session ends", () -> !cluster.has(ZnodePaths.broker(2)));
        assertThat(elect(UNCLEAN)).isEqualTo(Errors.NONE);
        assertThat(cluster.state(partition).leader()).isEqualTo(4);
    }

    @Test
    void uncleanElectionNeedsARunningReplica() {
        start(Map.of(), Map.of());
        List.of(2, 3, 4).forEach(id -> cluster.broker(id).kill());
        cluster.world.runFor(5000);

        assertThat(elect(UNCLEAN)).isEqualTo(Errors.ELIGIBLE_LEADERS_NOT_AVAILABLE);
    }

    @Test
    void raisedMinimumStopsCommitsEvenAtALeaderThatMissedTheChange() {
        start(Map.of(), Map.of());
        cluster.reconfigure("t", Map.of("min.insync.replicas", "3"));
        cluster.broker(4).kill();
        cluster.awaitIsr(partition, 2, 3);
        cluster.world.runFor(100);

        assertThat(cluster.state(partition).eligible()).containsExactly(4);
        assertThat(cluster.await(cluster.clients.write(partition, 2))).isEqualTo(Errors.NOT_ENOUGH_REPLICAS);

        cluster.reconfigure("t", Map.of());
        cluster.write(partition);
        assertThat(cluster.state(partition).eligible()).isEmpty();
    }

    @Test
    void znodeReturnsLeadershipAndIsRemoved() {
        start(Map.of(), Map.of());
        restartPreferredLeader();

        requestByZnode(new PartitionListZnode(List.of(partition)).toBytes());

        assertThat(cluster.state(partition).leader()).isEqualTo(2);
    }

    @Test
    void badZnodeIsRemovedAndElectsNobody() {
        start(Map.of(), Map.of());
        restartPreferredLeader();

        requestByZnode(new PartitionListZnode(List.of(partition, new TopicPartition("t", 7))).toBytes());
        requestByZnode("{\"partitions\":[{\"topic\":\"t\",\"partition\":0.5}]}".getBytes(UTF_8));
        requestByZnode(new byte[0]);

        assertThat(cluster.state(partition).leader()).isEqualTo(3);
    }

    @ParameterizedTest
    @CsvSource({"true, 1, 2", "true, 49, 2", "true, 50, 3", "false, 1, 3"})
    void balanceReturnsLeadersOnlyBeyondTheToleratedShare(String enabled, String percentage, int leader) {
        start(
                Map.of(
                        "auto.leader.rebalance.enable",
                        enabled,
                        "leader.imbalance.per.broker.percentage",
                        percentage,
                        "leader.imbalance.check.interval.seconds",
                        "10"),
                Map.of());
        cluster.createPartition("lone", List.of(2), Map.of());
        restartPreferredLeader();
        cluster.world.runFor(9000 - cluster.world.nowMs());
        assertThat(cluster.state(partition).leader()).isEqualTo(3);

        cluster.world.runFor(2000);

        assertThat(cluster.state(partition).leader()).isEqualTo(leader);
    }

    private void start(Map<String, String> settings, Map<String, String> overrides) {
        cluster = SimulatedCluster.of(4, settings);
        partition = cluster.createPartition("t", List.of(2, 3, 4), overrides);
    }

    private void restartPreferredLeader() {
        cluster.broker(2).kill();
        cluster.awaitLeader(partition, 3);
        cluster.broker(2).start();
        cluster.settle();
    }

    /** Brokers 3, 4 and 2 end with one, two and three records. */
    private void fallBehindOneByOne() {
        cluster.broker(3).kill();
        cluster.write(partition);
        cluster.broker(4).kill();
        cluster.write(partition);
    }

    private void leaveOnlyReplicasThatAreBehind(Map<String, String> overrides) {
        start(Map.of(), overrides);
        fallBehindOneByOne();
        cluster.broker(2).kill();
        cluster.broker(3).start();
        cluster.broker(4).start();
        cluster.world.runFor(6000);
    }

    private Errors elect(ElectionType type) {
        return Errors.forCode(resultOf(cluster.elect(type, partition)).errorCode());
    }

    private ElectLeadersResponseData.PartitionResult resultOf(Future<ElectLeadersResponseData> response) {
        return cluster.await(response)
                .replicaElectionResults()
                .get(0)
                .partitionResult()
                .get(0);
    }

    private void requestByZnode(byte[] data) {
        cluster.zooKeeper.write(Write.create(ZnodePaths.PREFERRED_ELECTION, data));
        cluster.await("the znode is removed", () -> !cluster.has(ZnodePaths.PREFERRED_ELECTION));
    }
}
