package dev.klamm.simulation;

import static dev.klamm.metadata.PartitionInfo.NO_LEADER;
import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.zookeeper.znode.PartitionStateZnode;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.ElectionType;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

/** Who leads after crashes, and after disks have come back empty or older. Broker 1 is the controller. */
class OlderStateScenarioTest {
    private final SimulatedCluster cluster = SimulatedCluster.of(4, Map.of());
    private final TopicPartition partition =
            cluster.createPartition("t", List.of(2, 3, 4), Map.of("min.insync.replicas", "1"));

    @Test
    void lastInSyncThatComesBackEmptyWaitsForEveryReplicaAndTheLongestLeads() {
        stopUntilOutOfSync(3);
        cluster.write(partition);
        stopUntilOutOfSync(4);
        cluster.broker(2).kill();
        cluster.broker(2).wipe();

        cluster.broker(2).start();
        cluster.broker(3).start();
        assertStaysLeaderless();

        cluster.broker(4).start();
        cluster.awaitLeader(partition, 4);
        cluster.settleAndAudit();
    }

    @Test
    void moveDropsNoReplicaThatTheComparisonWaitsFor() {
        stopUntilOutOfSync(3);
        cluster.write(partition);
        stopUntilOutOfSync(4);
        cluster.broker(2).kill();
        cluster.broker(2).wipe();
        cluster.broker(2).start();
        cluster.broker(3).start();
        assertStaysLeaderless();

        cluster.await(cluster.reassign(partition, List.of(2, 3)));
        assertStaysLeaderless();

        cluster.broker(4).start();
        cluster.settleAndAudit();
        assertThat(cluster.replicas(partition).all()).containsExactly(2, 3);
    }

    @Test
    void moveLeavesThePartitionToNoReplicaThatIsYetToBeCompared() {
        cluster.world.runFor(200);
        FakeDisk.Copy copy = cluster.broker(2).disk.copy();
        cluster.write(partition);
        cluster.brokers().forEach(SimulatedBroker::kill);
        cluster.broker(2).restore(copy);
        cluster.broker(1).start();
        cluster.broker(2).start();
        assertStaysLeaderless();

        cluster.await(cluster.reassign(partition, List.of(2)));
        assertStaysLeaderless();

        cluster.broker(3).start();
        cluster.broker(4).start();
        cluster.settleAndAudit();
        assertThat(cluster.replicas(partition).all()).containsExactly(2);
    }

    @Test
    void copyFromBeforeTheOthersLeftIsNoticedByItsCounter() {
        FakeDisk.Copy copy = cluster.broker(2).disk.copy();
        cluster.write(partition);
        stopUntilOutOfSync(3);
        stopUntilOutOfSync(4);
        cluster.world.runFor(200);
        cluster.broker(2).kill();
        cluster.broker(2).restore(copy);

        cluster.broker(2).start();
        assertStaysLeaderless();

        cluster.broker(3).start();
        cluster.broker(4).start();
        cluster.settleAndAudit();
    }

    @Test
    void lastInSyncThatMerelyCrashedLeadsAgainAlone() {
        stopUntilOutOfSync(3);
        stopUntilOutOfSync(4);
        cluster.write(partition);
        cluster.world.runFor(200);
        cluster.broker(2).kill();
        cluster.broker(2).start();

        cluster.write(partition);

        assertThat(cluster.state(partition).isr()).containsExactly(2);
    }

    @Test
    void afterACrashOfAllTwoReplicasAreEnoughAndOneIsNot() {
        cluster.brokers().forEach(SimulatedBroker::kill);
        cluster.broker(1).start();
        cluster.broker(3).start();
        assertStaysLeaderless();

        cluster.broker(4).start();

        cluster.awaitIsr(partition, 3, 4);
        cluster.write(partition);
        assertThat(cluster.state(partition).uncleanEpoch()).isZero();
    }

    @Test
    void operatorEndsTheWaitForASecondReplica() {
        cluster.brokers().forEach(SimulatedBroker::kill);
        cluster.broker(1).start();
        cluster.broker(3).start();
        assertStaysLeaderless();

        cluster.await(cluster.elect(ElectionType.UNCLEAN, partition));

        PartitionStateZnode state = cluster.state(partition);
        assertThat(state.leader()).isEqualTo(3);
        assertThat(state.uncleanEpoch()).isEqualTo(state.leaderEpoch());
    }

    @Test
    void replicaWhoseLogCannotBeReadIsNotTakenForEmpty() {
        stopUntilOutOfSync(3);
        cluster.write(partition);
        cluster.broker(4).failDisk();
        cluster.awaitIsr(partition, 2);
        cluster.broker(2).kill();
        cluster.broker(2).wipe();

        cluster.broker(2).start();
        cluster.broker(3).start();

        assertStaysLeaderless();
    }

    @Test
    void moveOffAReplicaThatAnUncleanElectionLeftBehindKeepsItsRecords() {
        stopUntilOutOfSync(3);
        stopUntilOutOfSync(4);
        cluster.write(partition);
        cluster.invariants.release(partition);
        cluster.broker(2).kill();
        cluster.broker(3).start();
        cluster.broker(4).start();
        cluster.awaitLeader(partition, NO_LEADER);
        cluster.await(cluster.elect(ElectionType.UNCLEAN, partition));
        cluster.awaitIsr(partition, 3, 4);
        cluster.await(cluster.reassign(partition, List.of(3, 1)));
        cluster.awaitIsr(partition, 3, 1);

        cluster.broker(2).start();
        cluster.settleAndAudit();

        assertThat(cluster.broker(2).disk.strays)
                .singleElement()
                .satisfies(stray -> assertThat(stray.batches()).hasSize(2));
        assertThat(cluster.broker(4).disk.strays)
                .as("on a replica that was in sync")
                .isEmpty();
    }

    private void stopUntilOutOfSync(int id) {
        cluster.await(cluster.broker(id).stop());
        cluster.await(
                id + " leaves the ISR", () -> !cluster.state(partition).isr().contains(id));
    }

    private void assertStaysLeaderless() {
        cluster.world.runFor(8000);
        assertThat(cluster.state(partition).leader()).isEqualTo(NO_LEADER);
    }
}
