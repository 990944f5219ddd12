package dev.klamm.simulation;

import static dev.klamm.metadata.PartitionInfo.NO_LEADER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.common.ElectionType;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.AlterPartitionRequestData;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;

/**
 * One scenario for each rule that protects records. Each runs twice: it must pass, and it must fail with its rule
 * disabled. Broker 1 is the controller, and the partition is on 2, 3 and 4 with {@code min.insync.replicas} 2.
 */
class ReplicationRulesTest {
    private SimulatedCluster cluster;
    private TopicPartition partition;

    @Test
    void formerLeaderDropsWhatItsSuccessorNeverHad() {
        failsOnlyWith(DisabledRule.LOG_HIDES_ITS_EPOCHS, () -> {
            cut(2, 300, 3, 4);
            cluster.clients.write(partition, 2);
            cluster.await(
                    "2 has appended",
                    () -> cluster.broker(2).disk.log(partition).endOffset() == 2);
            cluster.broker(2).kill();
            cluster.awaitLeader(partition, 3);
            cluster.write(partition);

            cluster.broker(2).start();
            cluster.settleAndAudit();
        });
    }

    @Test
    void deposedLeaderRefusesAClientThatKnowsItsSuccessor() {
        failsOnlyWith(DisabledRule.REQUESTS_LACK_LEADER_EPOCHS, () -> {
            cut(2, 5000, 1, 3, 4);
            cluster.broker(2).session().disconnect(5000);
            cluster.awaitLeader(partition, 3);
            cluster.write(partition);

            var response = cluster.await(cluster.clients.endOffset(
                    partition, 2, cluster.state(partition).leaderEpoch()));

            assertThat(Errors.forCode(response.errorCode())).isEqualTo(Errors.UNKNOWN_LEADER_EPOCH);
        });
    }

    @Test
    void deposedControllerStoresNothing() {
        failsOnlyWith(DisabledRule.ZOOKEEPER_IGNORES_CHECKS, () -> {
            cluster.broker(2).kill();
            cluster.awaitLeader(partition, 3);
            cluster.broker(2).start();
            cluster.settle();

            cluster.broker(1).pause(2000);
            cluster.elect(ElectionType.PREFERRED, partition);
            cluster.world.runFor(3000);

            assertThat(cluster.controllerEpoch()).isGreaterThan(1);
            assertThat(cluster.state(partition).leader()).isEqualTo(3);
        });
    }

    @Test
    void leaderWaitsForASilentFollowerUntilItsRemovalIsStored() {
        failsOnlyWith(DisabledRule.LEADER_CHANGES_ISR_ITSELF, () -> {
            cluster.brokers().forEach(broker -> broker.session().onOutage(4000));
            cut(2, 10_000, 4);
            for (int attempt = 0; attempt < 4; attempt++) {
                assertThat(cluster.await(cluster.clients.write(partition, 2))).isNotEqualTo(Errors.NONE);
            }

            cluster.awaitIsr(partition, 2, 3);
            cluster.write(partition);
        });
    }

    @Test
    void followerThatHasNotCaughtUpStaysOutOfTheIsr() {
        failsOnlyWith(DisabledRule.LAGGING_FOLLOWERS_ARE_PROPOSED, () -> {
            killUntilOutOfSync(4);
            cluster.write(partition);
            killUntilOutOfSync(3);
            cut(2, 5000, 4);
            cluster.broker(4).start();
            cluster.world.runFor(200);

            cluster.broker(3).start();
            cluster.world.runFor(1000);

            assertThat(cluster.state(partition).isr()).containsExactly(2, 3);
        });
    }

    @Test
    void lateProposalDoesNotAdmitABrokerThatCameBackEmpty() {
        failsOnlyWith(DisabledRule.PROPOSALS_LACK_BROKER_EPOCHS, () -> {
            killUntilOutOfSync(4);
            cluster.write(partition);
            var proposed = new AtomicBoolean();
            cluster.network.intercept((from, to, request) ->
                    request instanceof AlterPartitionRequestData && !proposed.getAndSet(true) ? 400 : 0);
            cluster.broker(4).start();
            cluster.await("4 is proposed", proposed::get);

            cut(2, 5000, 4);
            cluster.broker(4).kill();
            restartEmpty(4);
            cluster.world.runFor(1000);

            assertThat(cluster.state(partition).isr()).containsExactly(2, 3);
        });
    }

    @Test
    void brokerThatLostItsFilesDoesNotLead() {
        failsOnlyWith(DisabledRule.BROKER_OMITS_ITS_MARK, () -> {
            cluster.brokers().forEach(SimulatedBroker::kill);
            cluster.broker(1).start();
            restartEmpty(2);
            cluster.world.runFor(5000);
            assertThat(cluster.state(partition).leader()).isEqualTo(NO_LEADER);

            cluster.broker(3).start();
            cluster.broker(4).start();
            cluster.settleAndAudit();
        });
    }

    @Test
    void replicaThatLeftWhileNothingWasCommittedLeadsWhileTheLastInSyncIsAway() {
        failsOnlyWith(DisabledRule.NO_REPLICA_STAYS_ELIGIBLE, () -> {
            killUntilOutOfSync(3);
            cluster.write(partition);
            cluster.await(cluster.broker(4).stop());
            cluster.awaitIsr(partition, 2);
            cluster.broker(2).kill();

            cluster.broker(4).start();
            cluster.awaitLeader(partition, 4);

            cluster.broker(2).start();
            cluster.broker(3).start();
            cluster.settleAndAudit();
        });
    }

    @Test
    void replicaThatLeftWhileNothingWasCommittedLeadsWhenTheLastInSyncLosesItsFiles() {
        startWith(DisabledRule.NONE);
        killUntilOutOfSync(3);
        cluster.write(partition);
        killUntilOutOfSync(4);
        cluster.broker(2).kill();
        restartEmpty(2);
        cluster.broker(3).start();
        cluster.world.runFor(2000);

        cluster.broker(4).start();
        cluster.awaitLeader(partition, 4);
        cluster.settleAndAudit();
    }

    @Test
    void mostCompleteLogLeadsWhenAllHaveLostPower() {
        failsOnlyWith(DisabledRule.LOGS_ARE_NOT_COMPARED, () -> {
            cluster.brokers().forEach(SimulatedBroker::powerOff);
            cluster.broker(1).start();
            restartEmpty(2);
            restartEmpty(3);
            cluster.world.runFor(5000);
            assertThat(cluster.state(partition).leader())
                    .as("while 4 is awaited")
                    .isEqualTo(NO_LEADER);

            cluster.broker(4).start();
            cluster.settleAndAudit();
        });
    }

    @Test
    void leaderThatComesBackAsACopyOfItsRunningSelfDoesNotLead() {
        failsOnlyWith(DisabledRule.CRASH_LEAVES_NO_MARK, () -> {
            cluster.world.runFor(200);
            FakeDisk.Copy copy = cluster.broker(2).disk.copy();
            cluster.write(partition);
            cluster.brokers().forEach(SimulatedBroker::kill);
            cluster.broker(2).restore(copy);

            cluster.broker(2).start();
            cluster.broker(1).start();
            cluster.world.runFor(5000);
            cluster.broker(3).start();
            cluster.broker(4).start();
            cluster.settleAndAudit();
        });
    }

    @Test
    void brokersRefuseAZooKeeperThatHasGoneBack() {
        failsOnlyWith(DisabledRule.DISK_FORGETS_WHAT_ZOOKEEPER_HELD, () -> {
            var older = cluster.zooKeeper.copy();
            cluster.reassign(partition, List.of(1));
            cluster.awaitIsr(partition, 1);
            cluster.settle();
            var newest = cluster.zooKeeper.copy();

            cluster.broker(1).kill();
            cluster.replaceZooKeeper(older, "an older copy");
            cluster.broker(1).start();
            cluster.world.runFor(2000);
            assertThat(cluster.brokers()).noneMatch(SimulatedBroker::isUp);
            assertThat(cluster.zooKeeper.copy()).isEqualTo(older);

            cluster.replaceZooKeeper(newest, "its newest data");
            cluster.brokers().forEach(SimulatedBroker::start);
            cluster.settleAndAudit();
        });
    }

    @Test
    void recordsThatAnUncleanLeaderLacksAreSetAside() {
        failsOnlyWith(DisabledRule.NOTHING_IS_SET_ASIDE, () -> {
            killUntilOutOfSync(4);
            cluster.write(partition);
            cluster.invariants.release(partition);
            cluster.broker(2).kill();
            cluster.broker(3).kill();
            cluster.broker(4).start();
            cluster.awaitLeader(partition, NO_LEADER);
            cluster.world.runFor(2000);
            cluster.await(cluster.elect(ElectionType.UNCLEAN, partition));

            cluster.broker(2).start();
            cluster.broker(3).start();
            cluster.settleAndAudit();
        });
    }

    private void failsOnlyWith(DisabledRule disabledRule, Runnable scenario) {
        startWith(DisabledRule.NONE);
        scenario.run();
        startWith(disabledRule);
        assertThatThrownBy(scenario::run, "The scenario passes with %s too", disabledRule)
                .isInstanceOf(AssertionError.class);
    }

    private void startWith(DisabledRule disabledRule) {
        cluster = new SimulatedCluster(new SimulatedWorld(0), disabledRule, Map.of()).start(4);
        partition = cluster.createPartition("t", List.of(2, 3, 4), Map.of("min.insync.replicas", "2"));
    }

    private void killUntilOutOfSync(int id) {
        cluster.broker(id).kill();
        cluster.await(
                id + " leaves the ISR", () -> !cluster.state(partition).isr().contains(id));
    }

    private void restartEmpty(int id) {
        cluster.broker(id).wipe();
        cluster.broker(id).start();
    }

    private void cut(int id, long durationMs, int... others) {
        for (int other : others) {
            cluster.network.cut(id, other, durationMs);
        }
    }
}
