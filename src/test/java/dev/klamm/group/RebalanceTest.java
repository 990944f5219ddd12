package dev.klamm.group;

import static dev.klamm.group.GroupScenario.REBALANCE_MS;
import static dev.klamm.group.GroupScenario.SESSION_MS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.group.GroupScenario.Client;
import dev.klamm.group.common.GroupState;
import java.util.List;
import org.apache.kafka.common.message.JoinGroupResponseData.JoinGroupResponseMember;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RebalanceTest {
    private final GroupScenario group = new GroupScenario();
    private final Client a = group.client("a");
    private final Client b = group.client("b");
    private final Client c = group.client("c");

    @Test
    void joinsAreHeldUntilEveryMemberHasJoinedAndOnlyTheLeaderSeesThemAll() {
        group.stabilize(a);
        assertThat(b.join().joined).isNull();
        assertThat(a.heartbeat()).isEqualTo(Errors.REBALANCE_IN_PROGRESS);

        a.join();

        assertThat(List.of(a.generation, b.generation)).containsOnly(2);
        assertThat(b.joined.leader()).isEqualTo(a.id);
        assertThat(a.joined.members())
                .extracting(JoinGroupResponseMember::memberId)
                .containsExactly(a.id, b.id);
        assertThat(b.joined.members()).isEmpty();
    }

    @Test
    void syncsAreHeldUntilTheAssignmentIsCommitted() {
        group.stabilize(a);
        b.join();
        a.join();

        assertThat(b.sync().synced).isNull();
        assertThat(a.sync().synced).isNull();
        assertThat(b.heartbeat()).isEqualTo(Errors.NONE);
        group.commitWrites();

        assertThat(a.assignment()).isEqualTo(a.id);
        assertThat(b.assignment()).isEqualTo(b.id);
    }

    @Test
    void anAssignmentThatCannotBeStoredIsNeverHandedOut() {
        a.join().sync();
        group.failWrite(Errors.COORDINATOR_NOT_AVAILABLE);

        assertThat(a.syncError()).isEqualTo(Errors.COORDINATOR_NOT_AVAILABLE);
        assertThat(a.assignment()).isEmpty();
        assertThat(group.state()).isEqualTo(GroupState.PREPARING_REBALANCE);
    }

    @Test
    void anAssignmentOvertakenByTheNextRebalanceDoesNotMakeTheGroupStable() {
        a.join().sync();
        b.join();
        assertThat(a.syncError()).isEqualTo(Errors.REBALANCE_IN_PROGRESS);
        a.join();

        group.commitWrites();

        assertThat(group.state()).isEqualTo(GroupState.COMPLETING_REBALANCE);
    }

    @Test
    void aSilentMemberIsRemovedWhenItsSessionEnds() {
        group.stabilize(a, b);
        group.advanceMs(SESSION_MS - 1, a);
        assertThat(group.state()).isEqualTo(GroupState.STABLE);

        group.advanceMs(1);

        assertThat(a.heartbeat()).isEqualTo(Errors.REBALANCE_IN_PROGRESS);
        assertThat(b.heartbeat()).isEqualTo(Errors.UNKNOWN_MEMBER_ID);
    }

    @Test
    void aLeaderThatHeartbeatsButNeverJoinsIsReplacedAtTheRebalanceTimeout() {
        group.stabilize(a, b);
        c.join();
        b.join();
        group.advanceMs(REBALANCE_MS - 1, a);
        assertThat(b.joined).as("held for longer than its session").isNull();

        group.advanceMs(1);

        assertThat(group.memberIds()).containsExactly(b.id, c.id);
        assertThat(c.joined.leader()).isEqualTo(b.id);
    }

    @Test
    void aLeaderThatNeverAssignsIsRemovedAtTheRebalanceTimeout() {
        group.stabilize(a);
        b.join();
        a.join();
        b.sync();
        group.advanceMs(REBALANCE_MS - 1, a);
        assertThat(b.synced).isNull();

        group.advanceMs(1);

        assertThat(b.syncError()).isEqualTo(Errors.REBALANCE_IN_PROGRESS);
        assertThat(group.memberIds()).containsExactly(b.id);
    }

    @Test
    void theJoinPhaseWaitsForAPendingMemberUntilItsSessionEnds() {
        group.stabilize(a);
        b.takesIdFirst = true;
        assertThat(b.join().joinError()).isEqualTo(Errors.MEMBER_ID_REQUIRED);
        assertThat(group.state()).isEqualTo(GroupState.STABLE);

        a.join();
        group.advanceMs(SESSION_MS - 1);
        assertThat(a.joined).isNull();
        group.advanceMs(1);

        assertThat(a.joined.members()).hasSize(1);
        assertThat(b.join().joinError()).isEqualTo(Errors.UNKNOWN_MEMBER_ID);
    }

    @Test
    void aNewGroupWaitsWhileMembersKeepArriving() {
        var delayed = new GroupScenario(3000, 100);
        Client first = delayed.client("first").join();
        delayed.advanceMs(2000);
        delayed.client("second").join();
        delayed.advanceMs(1000);
        delayed.advanceMs(2999);
        assertThat(first.joined).isNull();

        delayed.advanceMs(1);

        assertThat(first.generation).isEqualTo(1);
        assertThat(first.joined.members()).hasSize(2);
    }

    @Test
    void aNewGroupWaitsNoLongerThanTheRebalanceTimeout() {
        var delayed = new GroupScenario(3000, 100);
        Client first = delayed.client("first").join();
        for (int ms = 0; ms < REBALANCE_MS; ms += 1000) {
            assertThat(first.joined).isNull();
            delayed.client("next").join();
            delayed.advanceMs(1000);
        }
        assertThat(first.joinError()).isEqualTo(Errors.NONE);
    }

    @Test
    void aFollowerThatRepeatsItsJoinCausesNoRebalanceButOneThatChangesItsMetadataDoes() {
        group.stabilize(a, b);
        assertThat(b.join().generation).isEqualTo(a.generation);
        assertThat(group.state()).isEqualTo(GroupState.STABLE);

        b.topics = List.of("orders", "returns");
        b.join();

        assertThat(group.state()).isEqualTo(GroupState.PREPARING_REBALANCE);
    }

    @Test
    void aRepeatedJoinReleasesTheEarlierOne() {
        group.stabilize(a, b);
        a.join().join();
        assertThat(a.joinError()).isEqualTo(Errors.REBALANCE_IN_PROGRESS);

        b.join();

        assertThat(a.joinError()).isEqualTo(Errors.NONE);
    }

    @Test
    void theProtocolIsTheFavouriteAmongThoseThatAllSupport() {
        a.protocols = List.of("range", "roundrobin", "sticky");
        b.protocols = List.of("custom", "sticky", "range");
        c.protocols = List.of("sticky", "range");
        group.stabilize(a, b, c);

        assertThat(a.joined.protocolName()).isEqualTo("sticky");
    }

    @Test
    void aMemberWithNothingInCommonIsRefusedAndDisturbsNobody() {
        group.stabilize(a);
        b.protocols = List.of("sticky");
        c.protocolType = "connect";

        assertThat(b.join().joinError()).isEqualTo(Errors.INCONSISTENT_GROUP_PROTOCOL);
        assertThat(c.join().joinError()).isEqualTo(Errors.INCONSISTENT_GROUP_PROTOCOL);
        assertThat(group.state()).isEqualTo(GroupState.STABLE);
    }

    @ParameterizedTest
    @CsvSource({"5999, INVALID_SESSION_TIMEOUT", "6000, NONE", "60000, NONE", "60001, INVALID_SESSION_TIMEOUT"})
    void theSessionTimeoutMustLieWithinTheLimits(int sessionMs, Errors expected) {
        a.sessionMs = sessionMs;
        assertThat(a.join().joinError()).isEqualTo(expected);
    }

    @Test
    void aFullGroupRefusesNewMembers() {
        group.failOver(2);
        group.stabilize(a, b);

        assertThat(c.join().joinError()).isEqualTo(Errors.GROUP_MAX_SIZE_REACHED);
        assertThat(group.state()).isEqualTo(GroupState.STABLE);
    }

    @Test
    void aGroupAboveALoweredLimitKeepsThoseWhoJoinFirst() {
        group.stabilize(a, b, c);
        group.failOver(2);
        assertThat(a.heartbeat()).isEqualTo(Errors.REBALANCE_IN_PROGRESS);

        c.join();
        b.join();

        assertThat(a.join().joinError()).isEqualTo(Errors.GROUP_MAX_SIZE_REACHED);
        assertThat(group.memberIds()).containsExactly(b.id, c.id);
        assertThat(group.state()).isEqualTo(GroupState.COMPLETING_REBALANCE);
    }

    @Test
    void aStableGroupCarriesOnAtTheNextCoordinator() {
        group.stabilize(a, b);
        group.advanceMs(SESSION_MS - 1);
        group.failOver();
        group.advanceMs(SESSION_MS - 1);

        assertThat(List.of(a.heartbeat(), b.heartbeat())).containsOnly(Errors.NONE);
        assertThat(b.sync().assignment()).isEqualTo(b.id);
        group.advanceMs(SESSION_MS);
        assertThat(group.state()).isEqualTo(GroupState.EMPTY);
    }

    @Test
    void heldJoinsAndSyncsAreSentToTheNextCoordinator() {
        a.join().sync();
        group.failOver();
        assertThat(a.syncError()).isEqualTo(Errors.NOT_COORDINATOR);

        group.stabilize(b);
        c.join();
        group.failOver();
        assertThat(c.joinError()).isEqualTo(Errors.NOT_COORDINATOR);
    }

    @Test
    void generationsKeepRisingAfterTheGroupWasEmptyAndAFailover() {
        group.stabilize(a);
        assertThat(a.leave()).isEqualTo(Errors.NONE);
        group.commitWrites();
        group.failOver();
        assertThat(group.state()).isEqualTo(GroupState.EMPTY);

        assertThat(b.join().generation).isEqualTo(3);
    }

    @Test
    void aStaleGenerationIsRefused() {
        group.stabilize(a, b);
        b.generation--;

        assertThat(b.heartbeat()).isEqualTo(Errors.ILLEGAL_GENERATION);
        assertThat(b.sync().syncError()).isEqualTo(Errors.ILLEGAL_GENERATION);
    }

    @Test
    void theLongestClientIdStillMakesAMemberThatCanBeStored() {
        Client verbose = group.client("x".repeat(Short.MAX_VALUE));
        group.stabilize(verbose);
        group.failOver();

        assertThat(verbose.heartbeat()).isEqualTo(Errors.NONE);
    }
}
