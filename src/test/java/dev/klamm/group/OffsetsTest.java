package dev.klamm.group;

import static dev.klamm.group.GroupScenario.CHECK_INTERVAL_MS;
import static dev.klamm.group.GroupScenario.GROUP;
import static dev.klamm.group.GroupScenario.NON_MEMBER;
import static dev.klamm.group.GroupScenario.RETENTION_MS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.group.GroupScenario.Client;
import dev.klamm.group.common.CommittedOffset;
import dev.klamm.group.common.GroupResult;
import dev.klamm.group.common.GroupState;
import dev.klamm.group.common.RequestingMember;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;

class OffsetsTest {
    private static final TopicPartition ORDERS = new TopicPartition("orders", 0);
    private static final TopicPartition RETURNS = new TopicPartition("returns", 0);

    private final GroupScenario group = new GroupScenario();
    private final Client member = group.client("member");

    @Test
    void anOffsetIsAcknowledgedAndVisibleOnlyOnceCommitted() {
        CompletableFuture<Errors> reply = group.commit(NON_MEMBER, ORDERS, 5);
        assertThat(reply).isNotDone();
        assertThat(group.offset(ORDERS)).isEqualTo(-1);

        group.commitWrites();

        assertThat(reply).isCompletedWithValue(Errors.NONE);
        assertThat(group.offset(ORDERS)).isEqualTo(5);
    }

    @Test
    void aRefusedCommitLeavesTheOldOffset() {
        store(NON_MEMBER, ORDERS, 5);
        CompletableFuture<Errors> reply = group.commit(NON_MEMBER, ORDERS, 6);
        group.failWrite(Errors.MESSAGE_TOO_LARGE);

        assertThat(reply).isCompletedWithValue(Errors.INVALID_COMMIT_OFFSET_SIZE);
        assertThat(group.offset(ORDERS)).isEqualTo(5);
    }

    @Test
    void onlyCurrentMembersCommitToALiveGroup() {
        assertThat(group.commit(new RequestingMember("ghost", null, 1), ORDERS, 1))
                .isCompletedWithValue(Errors.GROUP_ID_NOT_FOUND);
        group.stabilize(member);

        assertThat(group.commit(NON_MEMBER, ORDERS, 1)).isCompletedWithValue(Errors.UNKNOWN_MEMBER_ID);
        assertThat(group.commit(new RequestingMember(member.id, null, 0), ORDERS, 1))
                .isCompletedWithValue(Errors.ILLEGAL_GENERATION);
    }

    @Test
    void aMemberMayCommitBeforeItRejoinsButNotBeforeItHasItsAssignment() {
        group.stabilize(member);
        group.client("other").join();
        store(member.caller(), ORDERS, 5);

        member.join();

        assertThat(group.commit(member.caller(), ORDERS, 6)).isCompletedWithValue(Errors.REBALANCE_IN_PROGRESS);
    }

    @Test
    void deletingAGroupTakesACommitInFlightWithItAndHoldsOffNewOnes() {
        store(NON_MEMBER, ORDERS, 5);
        assertThat(group.commit(NON_MEMBER, RETURNS, 6)).isNotDone();

        CompletableFuture<Errors> deleted = delete();
        assertThat(deleted).isNotDone();
        assertThat(group.commit(NON_MEMBER, ORDERS, 7)).isCompletedWithValue(Errors.COORDINATOR_NOT_AVAILABLE);
        assertThat(member.join().joinError()).isEqualTo(Errors.COORDINATOR_NOT_AVAILABLE);
        group.commitWrites();

        assertThat(deleted).isCompletedWithValue(Errors.NONE);
        assertThat(delete()).isCompletedWithValue(Errors.GROUP_ID_NOT_FOUND);
        group.failOver();
        assertThat(group.shard().list()).isEmpty();
    }

    @Test
    void aDeletionThatFailsLeavesTheGroupInService() {
        store(NON_MEMBER, ORDERS, 5);
        CompletableFuture<Errors> deleted = delete();
        group.failWrite(Errors.COORDINATOR_NOT_AVAILABLE);

        assertThat(deleted).isCompletedWithValue(Errors.COORDINATOR_NOT_AVAILABLE);
        assertThat(group.offset(ORDERS)).isEqualTo(5);
        store(NON_MEMBER, ORDERS, 6);
    }

    @Test
    void offsetsOfSubscribedTopicsCannotBeDeleted() {
        group.stabilize(member);
        store(member.caller(), ORDERS, 5);
        store(member.caller(), RETURNS, 6);

        assertThat(delete()).isCompletedWithValue(Errors.NON_EMPTY_GROUP);
        assertThat(deleteOffsets()).isEqualTo(GroupResult.of(Set.of(ORDERS)));
        group.failOver();
        assertThat(group.shard().snapshot(GROUP).offsets()).containsOnlyKeys(ORDERS);
    }

    @Test
    void aLiveGroupOfAnotherProtocolKeepsAllOfItsOffsets() {
        member.protocolType = "connect";
        group.stabilize(member);
        store(member.caller(), RETURNS, 6);

        assertThat(deleteOffsets().error()).isEqualTo(Errors.NON_EMPTY_GROUP);
        pass(2 * RETENTION_MS, member);
        assertThat(group.offset(RETURNS)).isEqualTo(6);
    }

    @Test
    void aDeletedTopicLosesItsOffsetsAlsoThoseInFlight() {
        store(NON_MEMBER, RETURNS, 6);
        assertThat(group.commit(NON_MEMBER, ORDERS, 5)).isNotDone();

        group.announceDeletion("orders");
        group.commitWrites();
        group.advanceMs(OffsetReconciler.FIRST_RETRY_MS);
        group.registry().answer();
        group.commitWrites();
        group.failOver();

        assertThat(group.shard().snapshot(GROUP).offsets()).containsOnlyKeys(RETURNS);
    }

    @Test
    void offsetsOfAStandaloneConsumerExpireFromTheirCommitAndTheGroupGoesWithTheLast() {
        store(NON_MEMBER, ORDERS, 5);
        pass(CHECK_INTERVAL_MS);
        store(NON_MEMBER, RETURNS, 6);
        pass(RETENTION_MS - CHECK_INTERVAL_MS);
        assertThat(group.shard().snapshot(GROUP).offsets()).containsOnlyKeys(RETURNS);

        pass(CHECK_INTERVAL_MS);

        assertThat(group.state()).isEqualTo(GroupState.DEAD);
    }

    @Test
    void aStoredCommitTimeInTheFutureCountsFromWhenItWasWritten() {
        long microseconds = group.now().wallMs() * 1000;
        var unused = group.commit(
                NON_MEMBER,
                ORDERS,
                new CommittedOffset(Uuid.ZERO_UUID, 5, 7, "", microseconds, CommittedOffset.NO_EXPIRY));
        group.commitWrites();
        pass(RETENTION_MS - CHECK_INTERVAL_MS);
        group.failOver();
        assertThat(group.offset(ORDERS)).isEqualTo(5);

        pass(CHECK_INTERVAL_MS);

        assertThat(group.offset(ORDERS)).isEqualTo(-1);
    }

    @Test
    void subscribedOffsetsLastUntilTheGroupHasBeenEmptyForTheRetentionAcrossAFailover() {
        group.stabilize(member);
        store(member.caller(), ORDERS, 5);
        store(member.caller(), RETURNS, 6);
        pass(2 * RETENTION_MS, member);
        assertThat(group.shard().snapshot(GROUP).offsets()).containsOnlyKeys(ORDERS);

        member.leave();
        pass(RETENTION_MS - CHECK_INTERVAL_MS);
        group.failOver();
        assertThat(group.offset(ORDERS)).isEqualTo(5);
        pass(CHECK_INTERVAL_MS);

        assertThat(group.state()).isEqualTo(GroupState.DEAD);
        group.failOver();
        assertThat(group.state()).isEqualTo(GroupState.DEAD);
    }

    @Test
    void expiryNeverUndoesACommitInFlight() {
        store(NON_MEMBER, ORDERS, 5);
        pass(RETENTION_MS - CHECK_INTERVAL_MS);
        assertThat(group.commit(NON_MEMBER, ORDERS, 6)).isNotDone();

        pass(CHECK_INTERVAL_MS);

        assertThat(group.offset(ORDERS)).isEqualTo(6);
    }

    @Test
    void aRetentionChosenByTheClientSurvivesAFailover() {
        long nowMs = group.now().wallMs();
        assertThat(group.commit(
                        NON_MEMBER, ORDERS, new CommittedOffset(Uuid.ZERO_UUID, 5, -1, "", nowMs, nowMs + 5000)))
                .isNotDone();
        group.commitWrites();
        group.failOver();

        pass(4000);
        assertThat(group.offset(ORDERS)).isEqualTo(5);
        pass(1000);
        assertThat(group.offset(ORDERS)).isEqualTo(-1);
    }

    private void store(RequestingMember caller, TopicPartition partition, long offset) {
        CompletableFuture<Errors> reply = group.commit(caller, partition, offset);
        group.commitWrites();
        assertThat(reply).isCompletedWithValue(Errors.NONE);
    }

    private void pass(long ms, Client... alive) {
        for (long passed = 0; passed < ms; passed += CHECK_INTERVAL_MS) {
            group.advanceMs(CHECK_INTERVAL_MS, alive);
            group.commitWrites();
        }
    }

    private CompletableFuture<Errors> delete() {
        var reply = new CompletableFuture<Errors>();
        group.shard().delete(GROUP, reply::complete);
        return reply;
    }

    private GroupResult<Set<TopicPartition>> deleteOffsets() {
        var reply = new CompletableFuture<GroupResult<Set<TopicPartition>>>();
        group.shard().deleteOffsets(GROUP, Set.of(ORDERS, RETURNS), reply::complete);
        group.commitWrites();
        return reply.getNow(null);
    }
}
