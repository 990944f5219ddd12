package dev.klamm.simulation;

import static dev.klamm.simulation.ShareLedger.GROUP;
import static dev.klamm.simulation.ShareLedger.TOPIC;
import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.group.SimulatedGroupCoordinator;
import dev.klamm.peer.Peer;
import dev.klamm.protocol.Apis;
import dev.klamm.protocol.LeaderAndIsr;
import dev.klamm.share.delivery.Acknowledgement;
import dev.klamm.share.session.PartitionRef;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.kafka.common.ElectionType;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.AlterShareGroupOffsetsRequestData;
import org.apache.kafka.common.message.AlterShareGroupOffsetsRequestData.AlterShareGroupOffsetsRequestPartition;
import org.apache.kafka.common.message.AlterShareGroupOffsetsRequestData.AlterShareGroupOffsetsRequestTopic;
import org.apache.kafka.common.message.ShareFetchRequestData;
import org.apache.kafka.common.message.ShareFetchRequestData.AcknowledgementBatch;
import org.apache.kafka.common.message.ShareFetchResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Cases of a share group that random faults seldom meet. Broker 1 is the controller and has the coordinators. */
class ShareScenarioTest {
    private static final TopicPartition JOBS = new TopicPartition(TOPIC, 0);
    private static final long LONG_MS = 20_000;

    private final SimulatedWorld world = new SimulatedWorld(0);
    private final SimulatedCluster cluster = ShareSimulation.plan(
            world, DisabledRule.NONE, Map.of("min.insync.replicas", "1", "group.share.max.share.sessions", "3"));

    @BeforeEach
    void startWithOneRecord() {
        cluster.start(3);
        ShareSimulation.createOwnTopics(cluster, () -> List.of(1));
        cluster.createPartition(TOPIC, List.of(2, 3), Map.of());
        cluster.settle();
        resetTo(0);
    }

    @Test
    void aLeaderThatHasNotHeardOfItsSuccessorDeliversNothingThatWasConfirmedThere() {
        var ann = new Session("ann", 2);
        ann.finish(0);
        cluster.write(JOBS);
        cluster.await(cluster.reassign(JOBS, List.of(3, 2)));
        cluster.network.intercept(
                (from, to, request) -> to == 2 && request instanceof LeaderAndIsr.Request ? LONG_MS : 0);
        cluster.elect(ElectionType.PREFERRED, JOBS);
        cluster.awaitLeader(JOBS, 3);

        new Session("bob", 3).finish(1);

        assertThat(ann.fetch()).isEmpty();
    }

    @Test
    void aLateRequestOnAnAbandonedConnectionNeitherStopsItsMemberNorEndsItsLocks() {
        var live = new Session("ann", 2);
        assertThat(live.awaitRecords()).containsExactly(0L);
        assertThat(live.fetch()).isEmpty();
        var abandoned = new Session("ann", 2);
        assertThat(abandoned.fetch()).isEmpty();
        abandoned.peer.close();

        cluster.write(JOBS);

        assertThat(live.fetch()).containsExactly(1L);
    }

    @Test
    void recordsThatReplaceThoseLostInAnUncleanElectionAreDelivered() {
        cluster.broker(3).kill();
        cluster.awaitIsr(JOBS, 2);
        write(3);
        new Session("ann", 2).finish(0, 1, 2, 3);
        cluster.invariants.expectLoss();
        cluster.broker(2).kill();
        cluster.broker(3).start();
        cluster.await("3 leads", () -> {
            cluster.elect(ElectionType.UNCLEAN, JOBS);
            return world.runUntil(() -> cluster.state(JOBS).leader() == 3, 400);
        });
        write(4);

        new Session("ann", 3).finish(1, 2, 3, 4);

        ShareSimulation.awaitFinished(cluster, JOBS);
    }

    @Test
    void aRecreatedTopicIsReadFromItsStart() {
        var unused = new SimulatedShareMember(cluster, () -> false);
        write(1);
        ShareSimulation.awaitFinished(cluster, JOBS);
        cluster.invariants.release(JOBS);
        cluster.deleteTopic(TOPIC);
        cluster.settle();

        cluster.createPartition(TOPIC, List.of(2, 3), Map.of());
        write(2);

        ShareSimulation.awaitFinished(cluster, JOBS);
        assertThat(cluster.shares.delivered).containsExactly(0L, 1L, 0L, 1L, 2L);
    }

    @Test
    void aResetRefusesTheAcknowledgementsOfALeaderThatHasTheOlderStateLoaded() {
        write(1);
        var ann = new Session("ann", 2);
        assertThat(ann.awaitRecords()).containsExactly(0L, 1L);
        assertThat(ann.accept(0, 0)).isEqualTo(Errors.NONE);

        resetTo(0);

        assertThat(ann.accept(1, 1)).isEqualTo(Errors.NOT_LEADER_OR_FOLLOWER);
        ann.finish(0, 1);
    }

    @Test
    void aGroupThatIsDeletedAndMadeAgainStartsAfresh() {
        var ann = new Session("ann", 2);
        ann.finish(0);

        assertThat(cluster.await(groups().delete(GROUP))).isEqualTo(Errors.NONE);
        var unused = new SimulatedShareMember(cluster, () -> false);

        ShareSimulation.awaitFinished(cluster, JOBS);
        assertThat(cluster.shares.delivered).containsExactly(0L);
    }

    @Test
    void aMirrorsRewindMovesTheGroupBackToTheCutAndNoFurther() {
        write(3);
        var ann = new Session("ann", 2);
        ann.finish(0, 1, 2, 3);
        ann.peer.close();

        rewindTo(2);
        rewindTo(3);

        new Session("bob", 2).finish(2, 3);
    }

    @Test
    void deliveryNeedsNeitherZooKeeperNorTheControllersLease() {
        var ann = new Session("ann", 2);
        ann.finish(0);
        cluster.brokers().forEach(broker -> broker.session().onOutage(2 * SimulatedCluster.AWAIT_TIMEOUT_MS));
        write(1);
        ann.finish(1);

        cluster.network.cutCalls(1, 2, 2 * SimulatedCluster.AWAIT_TIMEOUT_MS);
        cluster.await("the lease ends", () -> !cluster.broker(2).holdsLease());
        write(1);

        ann.finish(2);
    }

    @Test
    void aMemberThatSeldomAsksAndNeverWaitsGetsItsRecords() {
        var ann = new Session("ann", 2);
        List<Long> received = new ArrayList<>();
        for (int i = 0; i < 3; i++) {
            received.addAll(offsetsIn(ann.send(request -> request.setMaxWaitMs(0))));
            world.runFor(5000);
        }

        assertThat(received).contains(0L);
    }

    @Test
    void aGroupWhoseStateIsMissingIsToldTheFix() {
        cluster.await(
                cluster.broker(1).sharing().states.delete(ShareSimulation.keyOf(cluster, JOBS), Integer.MAX_VALUE));
        var ann = new Session("ann", 2);

        assertThat(firstIn(ann.send(request -> {})).errorMessage()).contains("reset");
        resetTo(0);
        ann.finish(0);
    }

    @Test
    void sessionsBeyondTheLimitAreRefusedUntilOneEnds() {
        List<Session> sessions =
                Stream.of("a", "b", "c").map(id -> new Session(id, 2)).toList();
        sessions.forEach(Session::fetch);

        assertThat(new Session("d", 2).send(request -> {}).errorCode())
                .isEqualTo(Errors.SHARE_SESSION_LIMIT_REACHED.code());
        sessions.get(0).peer.close();
        world.runFor(10);
        assertThat(new Session("d", 2).send(request -> {}).errorCode()).isZero();
    }

    @Test
    void aSmallHeapBoundsPartitionsAndRecordsAndGetsItsRoomBack() {
        cluster.shares.heapBytes = 16 * 1024;
        cluster.broker(2).kill();
        cluster.broker(2).start();
        cluster.settle();
        cluster.elect(ElectionType.PREFERRED, JOBS);
        cluster.awaitLeader(JOBS, 2);
        write(49);
        var ann = new Session("ann", 2);
        var stranger = new Session("bob", 2);

        assertThat(ann.awaitRecords()).hasSize(40);
        assertThat(ann.fetch()).isEmpty();
        assertThat(firstIn(stranger.send(request -> request.setGroupId("other")))
                        .errorMessage())
                .contains("more heap");
        assertThat(new Session("cat", 2)
                        .send(request -> IntStream.range(1, 3)
                                .forEach(index -> SimulatedShareMember.partitionIn(
                                        request, new PartitionRef(Uuid.ONE_UUID, index))))
                        .errorCode())
                .isEqualTo(Errors.SHARE_SESSION_LIMIT_REACHED.code());

        assertThat(ann.accept(0, 39)).isEqualTo(Errors.NONE);
        assertThat(ann.fetch()).hasSize(10);
        List.of(ann, stranger).forEach(session -> session.peer.close());
        world.runFor(100);
        assertThat(cluster.broker(2).sharing().limits.sessionPartitions().availablePermits())
                .isEqualTo(4);
        assertThat(firstIn(new Session("bob", 2).send(request -> request.setGroupId("other")))
                        .errorCode())
                .isEqualTo(Errors.UNKNOWN_TOPIC_OR_PARTITION.code());
    }

    private SimulatedGroupCoordinator groups() {
        return cluster.broker(1).sharing().groups;
    }

    private void write(int count) {
        IntStream.range(0, count).forEach(each -> cluster.write(JOBS));
    }

    private void resetTo(long offset) {
        var request = new AlterShareGroupOffsetsRequestData().setGroupId(GROUP);
        request.topics()
                .add(new AlterShareGroupOffsetsRequestTopic()
                        .setTopicName(TOPIC)
                        .setPartitions(List.of(new AlterShareGroupOffsetsRequestPartition().setStartOffset(offset))));
        assertThat(cluster.await(groups().alterOffsets(request))).isEqualTo(Errors.NONE);
    }

    private void rewindTo(long end) {
        cluster.await(
                "the group is rewound",
                () -> cluster.await(groups().rewind(GROUP, TOPIC, List.of(end))) == Errors.NONE);
    }

    private static ShareFetchResponseData.PartitionData firstIn(ShareFetchResponseData response) {
        return response.responses().iterator().next().partitions().get(0);
    }

    private static List<Long> offsetsIn(ShareFetchResponseData response) {
        List<Long> offsets = new ArrayList<>();
        ShareLedger.forEachAcquired(response, (position, attempt) -> offsets.add(position.offset()));
        return offsets;
    }

    /** A share session on a connection of its own. Its member does not join the group. */
    private final class Session {
        private final String member;
        private final Peer peer;
        private final PartitionRef ref = new PartitionRef(cluster.topicId(TOPIC), 0);
        private int epoch;

        Session(String member, int broker) {
            this.member = member;
            this.peer =
                    cluster.network.dial(new FakeProcess(world, SimulatedClients.HOST), FakeNetwork.endpointOf(broker));
        }

        ShareFetchResponseData send(Consumer<ShareFetchRequestData> changes) {
            var request = new ShareFetchRequestData()
                    .setGroupId(GROUP)
                    .setMemberId(member)
                    .setShareSessionEpoch(epoch++)
                    .setMaxWaitMs(200)
                    .setMaxRecords(40);
            SimulatedShareMember.partitionIn(request, ref);
            changes.accept(request);
            return cluster.await(peer.send(Apis.SHARE_FETCH, Apis.SHARE_FETCH.latestVersion(), request, LONG_MS));
        }

        List<Long> fetch() {
            return offsetsIn(send(request -> {}));
        }

        List<Long> awaitRecords() {
            List<Long> offsets = new ArrayList<>();
            cluster.await(member + " gets records", () -> offsets.addAll(fetch()));
            return offsets;
        }

        Errors accept(long first, long last) {
            var batch = new AcknowledgementBatch()
                    .setFirstOffset(first)
                    .setLastOffset(last)
                    .setAcknowledgeTypes(List.of(Acknowledgement.ACCEPT));
            var response = send(request -> SimulatedShareMember.partitionIn(request.setMaxRecords(0), ref)
                    .acknowledgementBatches()
                    .add(batch));
            return Errors.forCode(firstIn(response).acknowledgeErrorCode());
        }

        /** Expects these consecutive offsets next, and accepts them. */
        void finish(long... offsets) {
            assertThat(awaitRecords()).isEqualTo(LongStream.of(offsets).boxed().toList());
            assertThat(accept(offsets[0], offsets[offsets.length - 1])).isEqualTo(Errors.NONE);
        }
    }
}
