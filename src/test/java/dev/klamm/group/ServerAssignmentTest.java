package dev.klamm.group;

import static dev.klamm.group.GroupScenario.GROUP;
import static dev.klamm.group.GroupScenario.NON_MEMBER;
import static dev.klamm.group.GroupScenario.REBALANCE_MS;
import static dev.klamm.group.GroupScenario.RETENTION_MS;
import static dev.klamm.group.GroupScenario.SESSION_MS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.group.common.GroupResult;
import dev.klamm.group.common.GroupState;
import dev.klamm.group.common.RequestingMember;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.ConsumerGroupHeartbeatRequestData;
import org.apache.kafka.common.message.LeaveGroupRequestData.MemberIdentity;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Groups whose partitions the coordinator assigns, with a clock and a log that the test moves. */
class ServerAssignmentTest {
    private final GroupScenario group = new GroupScenario(Map.of("group.consumer.max.size", "3"));
    private final FakeConsumer a = new FakeConsumer(group, "a");
    private final FakeConsumer b = new FakeConsumer(group, "b");

    @BeforeEach
    void createTopic() {
        group.setTopic("orders", 4);
    }

    @Test
    void aMemberLearnsOfItsPartitionsOnlyOnceTheyAreStored() {
        a.step();
        assertThat(a.lastResponse).isNull();

        group.commitWrites();

        assertThat(a.reading()).hasSize(4);
        assertThat(group.state()).isEqualTo(GroupState.STABLE);
    }

    @Test
    void aSteadyHeartbeatWritesNothingAndRepeatsNothing() {
        group.settle(a);

        a.step();

        assertThat(group.isWriting()).isFalse();
        assertThat(a.lastResponse.assignment()).isNull();
        assertThat(a.lastResponse.heartbeatIntervalMs()).isEqualTo(5000);
    }

    @Test
    void aGroupsOwnSessionTimeoutAndHeartbeatIntervalApplyFromTheNextHeartbeat() {
        group.settle(a);
        group.overrides()
                .set(GROUP, Map.of("consumer.session.timeout.ms", "50000", "consumer.heartbeat.interval.ms", "9000"));

        a.heartbeat();

        assertThat(a.lastResponse.heartbeatIntervalMs()).isEqualTo(9000);
        group.advanceMs(49_999);
        assertThat(group.memberIds()).containsExactly("a");
        group.advanceMs(1);
        assertThat(group.memberIds()).isEmpty();
    }

    @Test
    void aChangeWaitsForTheAssignmentIntervalAndItsMembersCallAgainWhenThatEnds() {
        group.overrides().set(GROUP, Map.of("consumer.assignment.interval.ms", "1000"));
        a.heartbeat();
        assertThat(a.reading()).hasSize(4);
        group.advanceMs(300);

        group.settle(b, a);
        assertThat(List.of(a, b)).allMatch(member -> member.lastResponse.heartbeatIntervalMs() == 700);
        group.advanceMs(699);
        group.settle(b, a);
        assertThat(group.state()).isEqualTo(GroupState.ASSIGNING);
        assertThat(a.reading()).hasSize(4);
        group.advanceMs(1);
        group.settle(b, a);

        assertThat(b.reading()).hasSize(2);
        assertThat(b.lastResponse.heartbeatIntervalMs()).isEqualTo(5000);
    }

    @Test
    void neitherAFirstAssignmentNorTheEndOfASubscriptionWaitsForTheInterval() {
        group.overrides().set(GROUP, Map.of("consumer.assignment.interval.ms", "15000"));
        a.heartbeat();
        a.leave();
        b.heartbeat();
        assertThat(b.reading()).hasSize(4);

        b.subscribe("later");
        group.settle(b);
        assertThat(b.reading()).isEmpty();

        group.setTopic("later", 2);
        b.heartbeat();
        assertThat(b.reading()).hasSize(2);
    }

    @Test
    void aPartitionMovesOnlyAfterItsReaderHasConfirmedThatItStopped() {
        group.settle(a);
        int oldEpoch = a.epoch;

        b.heartbeat();
        assertThat(b.reading()).isEmpty();
        assertThat(b.lastResponse.heartbeatIntervalMs()).isEqualTo(250);
        a.heartbeat();
        assertThat(a.reading()).hasSize(2);
        assertThat(a.epoch).isEqualTo(oldEpoch);
        b.heartbeat();
        assertThat(b.reading()).isEmpty();
        assertThat(group.state()).isEqualTo(GroupState.RECONCILING);

        a.heartbeat();
        b.heartbeat();
        assertThat(b.reading()).hasSize(2).doesNotContainAnyElementsOf(a.reading());
        assertThat(a.epoch).isEqualTo(b.epoch).isGreaterThan(oldEpoch);
        assertThat(group.state()).isEqualTo(GroupState.STABLE);
    }

    @Test
    void aSilentMemberIsRemovedAtTheEndOfItsSession() {
        group.settle(a, b);
        group.advanceMs(SESSION_MS - 1);
        a.heartbeat();
        assertThat(a.reading()).hasSize(2);

        group.advanceMs(1);
        assertThat(group.state()).isEqualTo(GroupState.ASSIGNING);
        a.heartbeat();

        assertThat(a.reading()).hasSize(4);
        assertThat(b.heartbeat()).isEqualTo(Errors.UNKNOWN_MEMBER_ID);
    }

    @Test
    void aMemberThatKeepsWhatItShouldGiveUpIsRemovedAtItsRebalanceTimeout() {
        group.settle(a);
        a.ignoresRevocation = true;
        group.settle(b, a);
        for (int passedMs = 0; passedMs < REBALANCE_MS; passedMs += 1000) {
            assertThat(List.of(a.heartbeat(), b.heartbeat())).containsOnly(Errors.NONE);
            assertThat(b.reading()).isEmpty();
            group.advanceMs(1000);
        }

        assertThat(a.heartbeat()).isEqualTo(Errors.UNKNOWN_MEMBER_ID);
        b.heartbeat();
        assertThat(b.reading()).hasSize(4);
    }

    @Test
    void aMemberThatMissesResponsesCarriesOnButOneInAnotherEpochIsFenced() {
        group.settle(a);
        for (int partitions = 5; partitions <= 6; partitions++) {
            group.setTopic("orders", partitions);
            a.losesNextResponse = true;
            a.heartbeat();
        }
        assertThat(a.heartbeat()).isEqualTo(Errors.NONE);
        assertThat(a.reading()).hasSize(6);

        a.epoch++;
        assertThat(a.heartbeat()).isEqualTo(Errors.FENCED_MEMBER_EPOCH);
        assertThat(a.heartbeat()).isEqualTo(Errors.NONE);
        assertThat(a.reading()).hasSize(6);
    }

    @Test
    void aWriteThatFailsUndoesEveryChangeThatWaitedForIt() {
        group.settle(a);
        int epoch = a.epoch;
        b.step();
        a.step();

        group.failWrite(Errors.COORDINATOR_NOT_AVAILABLE);

        assertThat(List.of(a.lastResponse.errorCode(), b.lastResponse.errorCode()))
                .containsOnly(Errors.COORDINATOR_NOT_AVAILABLE.code());
        assertThat(group.memberIds()).containsExactly("a");
        a.heartbeat();
        assertThat(a.epoch).isEqualTo(epoch);
        assertThat(a.reading()).hasSize(4);
    }

    @Test
    void theNextCoordinatorCarriesOnInTheMiddleOfAHandoverFromACompactedLog() {
        group.settle(a);
        b.heartbeat();
        a.heartbeat();
        var before = group.shard().describeConsumers(GROUP);

        group.compact();
        group.failOver();

        assertThat(group.shard().describeConsumers(GROUP)).isEqualTo(before);
        b.heartbeat();
        assertThat(b.reading()).isEmpty();
        group.settle(a, b);
        assertThat(b.reading()).hasSize(2);
        assertThat(b.epoch).isEqualTo(before.groupEpoch());
    }

    @Test
    void aPatternFollowsTopicsAsTheyComeAndGoAndMatchesWholeNames() {
        a.topics = List.of();
        a.regex = "ord.*|ret";
        group.setTopic("returns", 1);
        group.settle(a);
        assertThat(a.reading()).hasSize(4);

        group.setTopic("ordinals", 2);
        group.deleteTopic("orders");
        group.failOver();
        group.settle(a);

        assertThat(a.reading()).containsOnly(new TopicPartition("ordinals", 0), new TopicPartition("ordinals", 1));
    }

    @Test
    void aTopicThatIsMadeAgainOrNewlySubscribedIsAssigned() {
        group.settle(a);
        group.deleteTopic("orders");
        group.setTopic("orders", 4);
        group.setTopic("returns", 1);
        group.settle(a);
        assertThat(a.reading()).hasSize(4);

        a.subscribe("returns", "missing");
        group.settle(a);

        assertThat(a.reading()).containsOnly(new TopicPartition("returns", 0));
    }

    @Test
    void membersChooseTheAssignor() {
        group.settle(a);
        assertThat(group.shard().describe(GROUP).protocol()).isEqualTo("uniform");
        b.assignor = "range";
        group.settle(b, a);

        assertThat(group.shard().describe(GROUP).protocol()).isEqualTo("range");
    }

    @Test
    void aStaticMemberRestartsWithItsPartitionsInTheSameEpoch() {
        b.instanceId = "pod-0";
        group.settle(a, b);
        Set<TopicPartition> before = b.reading();
        int epoch = a.epoch;
        var restarted = new FakeConsumer(group, "c");
        restarted.instanceId = "pod-0";
        assertThat(restarted.heartbeat()).isEqualTo(Errors.UNRELEASED_INSTANCE_ID);

        b.leave();
        group.settle(a);
        group.failOver();
        restarted.heartbeat();
        a.heartbeat();

        assertThat(restarted.reading()).isEqualTo(before);
        assertThat(List.of(a.epoch, restarted.epoch)).containsOnly(epoch);
        assertThat(b.heartbeat()).isEqualTo(Errors.FENCED_INSTANCE_ID);
    }

    @Test
    void anOperatorRemovesAStaticMemberThatIsAway() {
        b.instanceId = "pod-0";
        group.settle(a, b);
        b.leave();
        var reply = new CompletableFuture<GroupResult<List<Errors>>>();

        group.shard()
                .leave(
                        GROUP,
                        List.of(
                                new MemberIdentity().setGroupInstanceId("pod-0"),
                                new MemberIdentity().setMemberId("ghost")),
                        group.now(),
                        reply::complete);
        group.settle(a);

        assertThat(reply).isCompletedWithValue(GroupResult.of(List.of(Errors.NONE, Errors.UNKNOWN_MEMBER_ID)));
        assertThat(a.reading()).hasSize(4);
    }

    @Test
    void aFullGroupRejectsNewMembers() {
        group.settle(a, b, new FakeConsumer(group, "c"));

        assertThat(new FakeConsumer(group, "d").heartbeat()).isEqualTo(Errors.GROUP_MAX_SIZE_REACHED);
    }

    @Test
    void aBadHeartbeatGetsTheErrorThatNamesItsFaultAndMakesNoGroup() {
        assertThat(List.of(
                        errorOf(join -> join.setGroupId("")),
                        errorOf(join -> join.setMemberId("")),
                        errorOf(join -> join.setMemberId("é".repeat(20_000))),
                        errorOf(join -> join.setInstanceId(" ")),
                        errorOf(join -> join.setRebalanceTimeoutMs(-1)),
                        errorOf(join -> join.setSubscribedTopicNames(null)),
                        errorOf(join -> join.setTopicPartitions(null)),
                        errorOf(join -> join.setMemberEpoch(-2)),
                        errorOf(join -> join.setMemberEpoch(-3))))
                .containsOnly(Errors.INVALID_REQUEST);
        assertThat(errorOf(join -> join.setServerAssignor("sticky"))).isEqualTo(Errors.UNSUPPORTED_ASSIGNOR);
        assertThat(errorOf(join -> join.setSubscribedTopicRegex("["))).isEqualTo(Errors.INVALID_REGULAR_EXPRESSION);
        assertThat(errorOf(join -> join.setMemberEpoch(1))).isEqualTo(Errors.GROUP_ID_NOT_FOUND);
        assertThat(group.state()).isEqualTo(GroupState.DEAD);
    }

    @Test
    void aCommitFromAnOlderEpochCountsOnlyForPartitionsThatTheMemberHasHadSince() {
        group.settle(a, b);
        RequestingMember earlier = a.caller();
        TopicPartition kept = a.reading().iterator().next();
        TopicPartition gained = b.reading().iterator().next();
        b.leave();
        group.settle(a);
        group.failOver();

        assertThat(commit(earlier, kept)).isEqualTo(Errors.NONE);
        assertThat(commit(earlier, gained)).isEqualTo(Errors.STALE_MEMBER_EPOCH);
        assertThat(commit(a.caller(), gained)).isEqualTo(Errors.NONE);
        assertThat(commit(new RequestingMember("a", null, a.epoch + 1), kept)).isEqualTo(Errors.STALE_MEMBER_EPOCH);
        assertThat(commit(new RequestingMember("b", null, earlier.generation()), gained))
                .isEqualTo(Errors.UNKNOWN_MEMBER_ID);
        assertThat(commit(NON_MEMBER, kept)).isEqualTo(Errors.UNKNOWN_MEMBER_ID);
        assertThat(group.shard().fetch(GROUP, earlier, null).error()).isEqualTo(Errors.STALE_MEMBER_EPOCH);
        assertThat(group.shard().fetch(GROUP, NON_MEMBER, null).value().committed())
                .containsOnlyKeys(kept, gained);
    }

    @Test
    void offsetsLastUntilTheGroupHasBeenEmptyForTheRetentionAndThenNothingIsLeftInTheLog() {
        var orders = new TopicPartition("orders", 0);
        a.topics = List.of();
        a.regex = "ord.*";
        group.settle(a);
        commit(a.caller(), orders);
        commit(a.caller(), new TopicPartition("returns", 0));
        for (long passedMs = 0; passedMs <= RETENTION_MS; passedMs += 5000) {
            group.advanceMs(5000);
            a.heartbeat();
        }
        assertThat(group.shard().snapshot(GROUP).offsets()).containsOnlyKeys(orders);

        a.leave();
        group.commitWrites();
        group.failOver();
        group.advanceMs(RETENTION_MS - 1000);
        group.commitWrites();
        assertThat(group.offset(orders)).isEqualTo(5);
        group.advanceMs(1000);
        group.commitWrites();

        assertThat(group.state()).isEqualTo(GroupState.DEAD);
        assertThat(group.storedKeyTypes()).isEmpty();
    }

    private Errors commit(RequestingMember caller, TopicPartition partition) {
        CompletableFuture<Errors> reply = group.commit(caller, partition, 5);
        group.commitWrites();
        return reply.getNow(null);
    }

    private Errors errorOf(UnaryOperator<ConsumerGroupHeartbeatRequestData> spoil) {
        var member = new FakeConsumer(group, "new");
        member.send(spoil.apply(member.request()));
        return Errors.forCode(member.lastResponse.errorCode());
    }
}
