package dev.klamm.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.config.TopicConfig;
import dev.klamm.metadata.InternalTopic;
import dev.klamm.zookeeper.znode.LogDirEventZnode;
import dev.klamm.zookeeper.znode.PartitionListZnode;
import dev.klamm.zookeeper.znode.TopicDeletionZnode;
import dev.klamm.zookeeper.znode.TopicZnode;
import dev.klamm.zookeeper.znode.Write;
import dev.klamm.zookeeper.znode.ZnodePaths;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.Test;

/** Creating, changing and deleting topics, and the notification znodes for the controller, which is broker 1. */
class TopicScenarioTest {
    private final SimulatedCluster cluster = SimulatedCluster.of(3, Map.of());
    private final TopicPartition partition = cluster.createPartition("t", List.of(2, 3), Map.of());

    @Test
    void staleDeletionMarkerSparesALaterTopicOfTheSameName() {
        Write late = Write.create(ZnodePaths.deleteTopic("t"), new TopicDeletionZnode(cluster.topicId("t")).toBytes());
        cluster.zooKeeper.write(late);
        cluster.await("the topic is gone", () -> !cluster.has(ZnodePaths.topic("t")));
        cluster.invariants.release(partition);
        cluster.createPartition("t", List.of(1, 2), Map.of());

        cluster.zooKeeper.write(late);

        cluster.settleAndAudit();
        assertThat(cluster.broker(2).disk.log(partition).endOffset()).isOne();
    }

    @Test
    void deletionWaitsForAnAbsentBrokerAndOutlivesItsController() {
        cluster.broker(3).kill();
        cluster.deleteTopic("t");
        cluster.world.runFor(5000);
        assertThat(cluster.broker(1).image().topic("t")).isNull();
        assertThat(cluster.broker(2).disk.log(partition)).isNull();
        assertThat(cluster.has(ZnodePaths.topic("t"))).isTrue();

        cluster.broker(1).kill();
        cluster.await("2 takes over", () -> cluster.controllerId() == 2);
        cluster.broker(1).start();
        cluster.broker(3).start();
        cluster.settle();

        assertThat(cluster.broker(3).disk.log(partition)).isNull();
        assertThat(List.of(ZnodePaths.topic("t"), ZnodePaths.topicConfig("t"), ZnodePaths.deleteTopic("t")))
                .noneMatch(cluster::has);
    }

    @Test
    void recreatedTopicShowsNoneOfTheOldOnesRecords() {
        cluster.broker(3).kill();
        cluster.awaitIsr(partition, 2);
        cluster.await(cluster.reassign(partition, List.of(2)));
        cluster.deleteTopic("t");
        cluster.await("the topic is gone", () -> !cluster.has(ZnodePaths.topic("t")));
        cluster.invariants.release(partition);
        assertThat(cluster.broker(3).disk.log(partition).endOffset()).isOne();

        cluster.createTopic("t", List.of(List.of(3)), Map.of());
        cluster.broker(3).start();
        cluster.settle();

        assertThat(cluster.broker(3).disk.log(partition).topicId()).isEqualTo(cluster.topicId("t"));
        assertThat(cluster.broker(3).disk.log(partition).endOffset()).isZero();
    }

    @Test
    void markerIsDroppedWhereDeletionIsOff() {
        SimulatedCluster strict = SimulatedCluster.of(1, Map.of("delete.topic.enable", "false"));
        TopicPartition kept = strict.createPartition("t", List.of(1), Map.of());

        strict.deleteTopic("t");
        strict.settleAndAudit();

        assertThat(strict.state(kept).leader()).isOne();
    }

    @Test
    void partitionsThatAreAddedToTheZnodeGetLeadersAndATopicWithoutAnIdGetsOne() {
        byte[] grown = SimulatedCluster.topicZnode(cluster.topicId("t"), List.of(List.of(2, 3), List.of(3, 1)));
        cluster.zooKeeper.write(
                Write.set(ZnodePaths.topic("t"), grown, Write.ANY_VERSION),
                Write.create(
                        ZnodePaths.topic("old"), SimulatedCluster.topicZnode(Uuid.ZERO_UUID, List.of(List.of(1)))));
        cluster.settle();

        cluster.write(new TopicPartition("t", 1));
        assertThat(cluster.state(partition).leaderEpoch()).isZero();
        assertThat(cluster.broker(2).image().topic("old").id()).isNotEqualTo(Uuid.ZERO_UUID);
    }

    @Test
    void topicThatAnOldToolRewritesWithoutItsIdKeepsTheIdAndItsRecords() {
        Uuid id = cluster.topicId("t");
        byte[] grown = SimulatedCluster.topicZnode(Uuid.ZERO_UUID, List.of(List.of(2, 3), List.of(3, 1)));

        cluster.zooKeeper.write(Write.set(ZnodePaths.topic("t"), grown, Write.ANY_VERSION));
        cluster.world.runFor(5000);

        assertThat(cluster.broker(2).disk.log(partition).endOffset()).isOne();
        assertThat(TopicZnode.parse(cluster.zooKeeper
                                .get(ZnodePaths.topic("t"))
                                .orElseThrow()
                                .data())
                        .id())
                .isEqualTo(id);
        cluster.write(new TopicPartition("t", 1));
    }

    @Test
    void malformedSettingsKeepOnlyTheirOwnTopicOfflineOnARestartedBroker() {
        TopicPartition spoilt = cluster.createPartition("spoilt", List.of(2, 3), Map.of());
        cluster.zooKeeper.write(Write.set(ZnodePaths.topicConfig("spoilt"), "{".getBytes(UTF_8), Write.ANY_VERSION));
        cluster.broker(3).kill();
        cluster.awaitIsr(partition, 2);

        cluster.broker(3).start();

        cluster.awaitIsr(partition, 2, 3);
        assertThat(cluster.state(spoilt).isr()).containsExactly(2);
        assertThat(cluster.broker(3).disk.log(spoilt).endOffset()).isOne();
    }

    @Test
    void topicWhoseSettingsAreGoneIsServedButNeitherExpiredNorCompacted() {
        TopicPartition kept = cluster.createPartition("kept", List.of(2, 3), Map.of("retention.ms", "-1"));
        cluster.zooKeeper.write(Write.delete(ZnodePaths.topicConfig("kept"), Write.ANY_VERSION));
        cluster.broker(3).kill();
        cluster.awaitIsr(kept, 2);

        cluster.broker(3).start();

        cluster.awaitIsr(kept, 2, 3);
        TopicConfig config = cluster.broker(3).disk.log(kept).config();
        assertThat(config.retentionMs()).isEqualTo(-1);
        assertThat(config.retentionBytes()).isEqualTo(-1);
        assertThat(config.compacts()).isFalse();
    }

    @Test
    void unreadableTopicHoldsUpNoOther() {
        cluster.zooKeeper.write(Write.create(ZnodePaths.topic("broken"), "{".getBytes(UTF_8)));

        cluster.broker(2).kill();

        cluster.awaitLeader(partition, 3);
    }

    @Test
    void malformedStateHoldsUpNoOtherTopicAndIsReadOnceFixed() {
        TopicPartition spoilt = cluster.createPartition("spoilt", List.of(2, 3), Map.of());
        String path = ZnodePaths.partitionState("spoilt", 0);
        byte[] sound = cluster.state(spoilt).toBytes();
        cluster.zooKeeper.write(Write.set(path, "{".getBytes(UTF_8), Write.ANY_VERSION));

        cluster.broker(2).kill();
        cluster.awaitLeader(partition, 3);

        cluster.zooKeeper.write(Write.set(path, sound, Write.ANY_VERSION));
        cluster.awaitLeader(spoilt, 3);
    }

    @Test
    void isrThatALeaderStoredItselfReachesEveryBrokerThroughItsNotification() {
        storeIsrAsAnOldKafkaLeaderDoes(List.of(2));

        cluster.await(
                "all know",
                () -> cluster.brokers().stream()
                        .allMatch(broker -> isrKnownTo(broker).equals(List.of(2))));

        assertThat(cluster.zooKeeper.children(ZnodePaths.ISR_CHANGES)).isEmpty();
    }

    @Test
    void failedDirectoryMovesItsLeadersWhileItsBrokerStays() {
        cluster.broker(2).failDisk();

        cluster.awaitLeader(partition, 3);
        cluster.write(partition);

        assertThat(cluster.state(partition).isr()).containsExactly(3);
        assertThat(cluster.broker(3).image().partition("t", 0).offlineReplicas())
                .containsExactly(2);
        assertThat(cluster.broker(3).image().broker(2)).isNotNull();
        assertThat(cluster.zooKeeper.children(ZnodePaths.LOG_DIR_EVENTS)).isEmpty();
    }

    @Test
    void newControllerDeletesOldNotificationsAndStillLearnsWhatTheySaid() {
        cluster.broker(1).pause(10_000);
        cluster.broker(2).failDisk();
        cluster.zooKeeper.write(
                Write.createSequential(
                        ZnodePaths.ISR_CHANGE_PREFIX,
                        new PartitionListZnode(List.of(new TopicPartition("gone", 0))).toBytes()),
                Write.createSequential(ZnodePaths.ISR_CHANGE_PREFIX, "nonsense".getBytes(UTF_8)),
                Write.createSequential(ZnodePaths.LOG_DIR_EVENT_PREFIX, new LogDirEventZnode(9).toBytes()));

        cluster.awaitLeader(partition, 3);

        assertThat(cluster.controllerId()).isNotEqualTo(1);
        assertThat(cluster.zooKeeper.children(ZnodePaths.ISR_CHANGES)).isEmpty();
        assertThat(cluster.zooKeeper.children(ZnodePaths.LOG_DIR_EVENTS)).isEmpty();
    }

    @Test
    void internalTopicGrowsAsBrokersJoin() {
        SimulatedCluster young = SimulatedCluster.of(1, Map.of());
        young.createTopic(InternalTopic.CONSUMER_OFFSETS, Collections.nCopies(6, List.of(1)), Map.of());
        young.settle();

        young.broker(2).start();
        young.settle();
        assertThat(young.assignment().values()).allMatch(replicas -> replicas.size() == 2);

        young.broker(3).start();
        young.broker(4).start();
        young.settleAndAudit();
        assertThat(young.assignment().values()).allMatch(replicas -> replicas.size() == 3);
        assertThat(young.assignment().values().stream()
                        .map(replicas -> replicas.get(0))
                        .distinct())
                .hasSizeGreaterThan(2);
    }

    private void storeIsrAsAnOldKafkaLeaderDoes(List<Integer> isr) {
        cluster.network.cut(2, 3, 10_000);
        cluster.zooKeeper.write(
                Write.set(
                        ZnodePaths.partitionState("t", 0),
                        cluster.state(partition).amongOnly(isr).toBytes(),
                        Write.ANY_VERSION),
                Write.createSequential(
                        ZnodePaths.ISR_CHANGE_PREFIX, new PartitionListZnode(List.of(partition)).toBytes()));
    }

    private static List<Integer> isrKnownTo(SimulatedBroker broker) {
        return broker.image().partition("t", 0).isr();
    }
}
