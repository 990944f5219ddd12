package dev.klamm.group;

import static dev.klamm.group.GroupScenario.REBALANCE_MS;
import static dev.klamm.group.GroupScenario.SESSION_MS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.group.GroupScenario.Client;
import dev.klamm.group.common.ConsumerProtocol;
import dev.klamm.group.common.GroupState;
import java.util.List;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.LeaveGroupRequestData.MemberIdentity;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StaticMemberTest {
    private final GroupScenario group = new GroupScenario();
    private final Client leader = group.staticClient("one");
    private final Client follower = group.staticClient("two");

    @BeforeEach
    void formGroup() {
        group.stabilize(leader, follower);
    }

    @Test
    void aRestartedMemberInheritsItsAssignmentOnceThatIsStoredAndFencesItsPredecessor() {
        Client restarted = group.staticClient("two").join();
        assertThat(restarted.joined).isNull();
        group.commitWrites();
        group.failOver();

        assertThat(restarted.generation).isEqualTo(leader.generation);
        assertThat(restarted.sync().assignment()).isEqualTo(follower.id);
        assertThat(leader.heartbeat()).isEqualTo(Errors.NONE);
        assertThat(follower.heartbeat()).isEqualTo(Errors.FENCED_INSTANCE_ID);
        assertThat(follower.sync().syncError()).isEqualTo(Errors.FENCED_INSTANCE_ID);
        assertThat(follower.leave()).isEqualTo(Errors.FENCED_INSTANCE_ID);
        assertThat(group.commit(follower.caller(), new TopicPartition("orders", 0), 1))
                .isCompletedWithValue(Errors.FENCED_INSTANCE_ID);
        assertThat(follower.join().joinError()).isEqualTo(Errors.FENCED_INSTANCE_ID);
    }

    @ParameterizedTest
    @ValueSource(strings = {"orders,returns", "returns", ""})
    void aRestartWithOtherTopicsStartsARebalance(String topics) {
        Client restarted = group.staticClient("two");
        restarted.topics = topics.isEmpty() ? List.of() : List.of(topics.split(","));
        restarted.join();
        group.commitWrites();

        assertThat(leader.heartbeat()).isEqualTo(Errors.REBALANCE_IN_PROGRESS);
        leader.join();
        assertThat(restarted.generation).isEqualTo(follower.generation + 1);
        assertThat(leader.joined.members())
                .filteredOn(member -> member.memberId().equals(restarted.id))
                .map(member -> ConsumerProtocol.subscriptionIn(member.metadata())
                        .orElseThrow()
                        .topics())
                .containsExactly(restarted.topics);
    }

    @Test
    void aRestartWithTheSameTopicsInAnotherOrderStartsNoRebalance() {
        follower.topics = List.of("orders", "returns");
        follower.join();
        leader.join().sync();
        group.commitWrites();
        group.failOver();

        Client restarted = group.staticClient("two");
        restarted.topics = List.of("returns", "orders");
        restarted.join();
        group.commitWrites();

        assertThat(restarted.generation).isEqualTo(follower.generation);
        assertThat(leader.heartbeat()).isEqualTo(Errors.NONE);
    }

    @Test
    void aRestartedLeaderIsToldToSkipTheAssignment() {
        Client restarted = group.staticClient("one").join();
        group.commitWrites();

        assertThat(restarted.joined.leader()).isEqualTo(restarted.id);
        assertThat(restarted.joined.skipAssignment()).isTrue();
        assertThat(restarted.joined.members()).hasSize(2);
    }

    @Test
    void aRestartedLeaderThatCannotSkipIsNotToldThatItLeads() {
        Client restarted = group.staticClient("one");
        restarted.canSkipAssignment = false;
        restarted.join();
        group.commitWrites();

        assertThat(restarted.joined.leader()).isEqualTo(leader.id);
        assertThat(restarted.joined.skipAssignment()).isFalse();
        assertThat(restarted.joined.members()).isEmpty();
    }

    @Test
    void aSuccessionThatCannotBeStoredIsUndone() {
        Client restarted = group.staticClient("two").join();
        group.failWrite(Errors.COORDINATOR_NOT_AVAILABLE);

        assertThat(restarted.joinError()).isEqualTo(Errors.COORDINATOR_NOT_AVAILABLE);
        assertThat(follower.heartbeat()).isEqualTo(Errors.NONE);
    }

    @Test
    void ofTwoSuccessorsTheLaterWins() {
        Client first = group.staticClient("two").join();
        Client second = group.staticClient("two").join();
        group.commitWrites();

        assertThat(first.joinError()).isEqualTo(Errors.FENCED_INSTANCE_ID);
        assertThat(second.sync().assignment()).isEqualTo(follower.id);
    }

    @Test
    void aRestartWhileTheLeaderAssignsStartsAnotherRebalance() {
        leader.join();
        follower.join().sync();

        group.staticClient("two").join();

        assertThat(follower.syncError()).isEqualTo(Errors.FENCED_INSTANCE_ID);
        assertThat(group.state()).isEqualTo(GroupState.PREPARING_REBALANCE);
    }

    @Test
    void aMemberThatMissesARebalanceStaysUntilItsSessionEnds() {
        follower.topics = List.of("returns");
        follower.join();
        group.advanceMs(REBALANCE_MS, leader);

        assertThat(follower.joined.leader()).isEqualTo(follower.id);
        assertThat(follower.joined.members()).hasSize(2);
        group.advanceMs(SESSION_MS, follower);
        assertThat(group.memberIds()).containsExactly(follower.id);
    }

    @Test
    void aRebalanceThatNobodyJoinsEndsWithTheSessions() {
        group.client("passer-by").join();
        group.leave(List.of(new MemberIdentity().setMemberId(group.memberIds().get(2))));
        group.advanceMs(2L * REBALANCE_MS, leader, follower);
        assertThat(group.state()).isEqualTo(GroupState.PREPARING_REBALANCE);

        group.advanceMs(SESSION_MS);

        assertThat(group.state()).isEqualTo(GroupState.EMPTY);
    }

    @Test
    void anOperatorRemovesAMemberByItsInstanceId() {
        List<MemberIdentity> leavers = List.of(
                new MemberIdentity().setGroupInstanceId("two"), new MemberIdentity().setGroupInstanceId("three"));

        assertThat(group.leave(leavers).value()).containsExactly(Errors.NONE, Errors.UNKNOWN_MEMBER_ID);
        assertThat(leader.heartbeat()).isEqualTo(Errors.REBALANCE_IN_PROGRESS);
    }
}
