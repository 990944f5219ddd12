package dev.klamm.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.zookeeper.znode.PartitionStateZnode;
import dev.klamm.zookeeper.znode.Write;
import dev.klamm.zookeeper.znode.ZnodePaths;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What becomes of a log that ZooKeeper does not assign to its broker. Broker 2 has the only one, with one record. */
class StrayScenarioTest {
    private final SimulatedCluster cluster = SimulatedCluster.of(3, Map.of());
    private final TopicPartition partition = cluster.createPartition("t", List.of(2), Map.of());

    @Test
    void logOfATopicThatZooKeeperDoesNotKnowIsSetAside() {
        restartAfter(this::forgetTopic);

        assertRecordIsSetAside();
    }

    @Test
    void logOfATopicThatZooKeeperKnowsUnderAnotherIdIsSetAside() {
        restartAfter(this::forgetTopic, () -> cluster.createTopic("t", List.of(List.of(3)), Map.of()));

        assertRecordIsSetAside();
    }

    @ParameterizedTest(name = "at leader epoch {0}")
    @ValueSource(ints = {0, 9})
    void logThatZooKeeperAssignsToABrokerWithoutItsRecordsIsSetAside(int leaderEpoch) {
        byte[] topic = SimulatedCluster.topicZnode(cluster.topicId("t"), List.of(List.of(3)));
        var state = new PartitionStateZnode(
                1, 3, leaderEpoch, List.of(3), false, List.of(), List.of(), List.of(), 1, -1, 0);

        restartAfter(() -> cluster.zooKeeper.write(
                Write.set(ZnodePaths.topic("t"), topic, Write.ANY_VERSION),
                Write.set(ZnodePaths.partitionState("t", 0), state.toBytes(), Write.ANY_VERSION)));

        assertRecordIsSetAside();
    }

    @Test
    void logThatHasMovedAwayStaysUntilALeaderConfirmsItsRecordsAndIsThenDeleted() {
        cluster.await(cluster.reassign(partition, List.of(2, 3)));
        cluster.awaitIsr(partition, 2, 3);
        cluster.await(cluster.broker(2).stop());
        cluster.awaitIsr(partition, 3);
        cluster.await(cluster.reassign(partition, List.of(3)));
        cluster.await(cluster.broker(3).stop());
        cluster.await(cluster.broker(1).stop());

        cluster.broker(1).start();
        cluster.broker(2).start();
        cluster.world.runFor(10_000);
        assertThat(cluster.broker(2).disk.log(partition).endOffset()).isOne();

        cluster.broker(3).start();
        cluster.settleAndAudit();
        assertThat(cluster.broker(2).disk.log(partition)).isNull();
        assertThat(cluster.broker(2).disk.strays).isEmpty();
    }

    private void forgetTopic() {
        cluster.zooKeeper.write(Stream.of(
                        ZnodePaths.partitionState("t", 0),
                        ZnodePaths.partition("t", 0),
                        ZnodePaths.partitions("t"),
                        ZnodePaths.topic("t"),
                        ZnodePaths.topicConfig("t"))
                .map(path -> Write.delete(path, Write.ANY_VERSION))
                .toArray(Write[]::new));
    }

    private void restartAfter(Runnable... edits) {
        List.of(3, 2, 1).forEach(id -> cluster.await(cluster.broker(id).stop()));
        cluster.invariants.release(partition);
        List.of(edits).forEach(Runnable::run);
        cluster.brokers().forEach(SimulatedBroker::start);
        cluster.settle();
    }

    private void assertRecordIsSetAside() {
        assertThat(cluster.broker(2).disk.strays)
                .singleElement()
                .satisfies(stray -> assertThat(stray.batches()).hasSize(1));
    }
}
