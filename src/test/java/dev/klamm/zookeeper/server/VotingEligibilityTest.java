package dev.klamm.zookeeper.server;

import static dev.klamm.zookeeper.server.MemberStatusResult.Activity.ELECTING;
import static dev.klamm.zookeeper.server.MemberStatusResult.Activity.SERVING;
import static dev.klamm.zookeeper.server.MemberStatusResult.Activity.SYNCHRONIZING;
import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.config.EnsembleMember;
import dev.klamm.zookeeper.server.MemberStatusResult.Activity;
import dev.klamm.zookeeper.server.MemberStatusResult.Declined;
import dev.klamm.zookeeper.server.MemberStatusResult.Status;
import dev.klamm.zookeeper.server.MemberStatusResult.Unreachable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

class VotingEligibilityTest {
    private static final Status EMPTY =
            new Status(ELECTING, 0, true, false, Optional.empty(), Optional.empty(), Map.of(), Optional.empty());
    private static final Status EMPTY_WITH_LOGS =
            new Status(ELECTING, 0, true, false, Optional.empty(), Optional.of("a"), Map.of(), Optional.empty());
    private static final Status LONE = holding("a", 40, true);
    private static final Status MEMBER = holding("a", (1L << 32) + 7, false);
    private static final MemberStatusResult DOWN = new Unreachable("refused");

    @Test
    void anEnsembleIsBootstrappedOnlyByAllItsMembers() {
        assertThat(decide(EMPTY, EMPTY, EMPTY)).isEqualTo(new VotingEligibility.Bootstrap());

        assertWaits(decide(EMPTY, EMPTY, DOWN), "all of its members", "Member 3 does not answer (refused)");
        assertWaits(decide(EMPTY, EMPTY, new Declined()), "Member 3 is not serving");
        assertWaits(decide(EMPTY, EMPTY, EMPTY, EMPTY, DOWN), "Member 5");
    }

    @Test
    void aMemberThatMayHaveTakenAWriteSinceItsStatusIsNotEmpty() {
        assertWaits(decide(EMPTY, EMPTY, EMPTY.with(SYNCHRONIZING)), "Member 3 is synchronizing");
        assertWaits(decide(EMPTY, EMPTY, EMPTY.with(SERVING)), "Member 3");
        assertWaits(decide(EMPTY, EMPTY, Status.UNDETERMINED), "Member 3");
    }

    @Test
    void logsOnAnyBrokerPreventANewCluster() {
        assertWaits(decide(EMPTY, EMPTY, EMPTY_WITH_LOGS), "Member 3 is empty, with logs of cluster a");
        assertWaits(decide(EMPTY_WITH_LOGS, EMPTY, EMPTY), "once 2 members that have it");
    }

    /** Two new servers and one old one would be a majority of the longer list, and two old ones of theirs. */
    @Test
    void membersOfAnEarlierReleaseAreNotJoinedByTwoNewOnes() {
        Status earlier = MEMBER.with(SERVING);

        assertWaits(decide(EMPTY, earlier, earlier, earlier, EMPTY), "Upgrade them first");
        assertWaits(decide(EMPTY, earlier, earlier, earlier, DOWN), "Upgrade them first");
        assertThat(decide(EMPTY, earlier, earlier)).isEqualTo(new VotingEligibility.Copy());
    }

    @Test
    void anEmptyMemberCopiesOnlyFromAMajorityThatServes() {
        EnsembleMember self = EnsembleMember.parse("2@h2:2181").orElseThrow();
        var membership = Optional.of(EnsembleMembership.foundedBy(List.of(self)));
        Status serving = MEMBER.with(SERVING).with(new Participation(self, 1, membership, 2));

        assertThat(decide(EMPTY, serving, serving)).isEqualTo(new VotingEligibility.Copy());
        assertThat(decide(EMPTY, serving, serving, serving, DOWN)).isEqualTo(new VotingEligibility.Copy());

        assertWaits(decide(EMPTY, MEMBER, DOWN), "Member 2 has cluster a", "Member 3 does not answer");
        assertWaits(decide(EMPTY, MEMBER, EMPTY), "Member 3 is empty");
        assertWaits(decide(EMPTY, serving, serving, DOWN, EMPTY), "once 3 members");
    }

    @Test
    void aStandaloneServerIsJoinedOnceAllMembersAreUpAndNoneHasMoreData() {
        var extend = new VotingEligibility.Extend(LONE);

        assertThat(decide(EMPTY, LONE, EMPTY)).isEqualTo(extend);
        assertThat(decide(EMPTY_WITH_LOGS, LONE, EMPTY)).isEqualTo(extend);
        assertThat(decide(EMPTY, LONE, holding("a", 40, false), EMPTY, EMPTY))
                .as("after a crash at which one member had copied")
                .isEqualTo(extend);

        assertWaits(decide(EMPTY, LONE, DOWN), "Member 3 does not answer");
        assertWaits(decide(EMPTY, LONE, MEMBER), "Member 3 has cluster a");
        assertWaits(decide(EMPTY, LONE, holding("b", 9, true)), "Member 3 has cluster b");
        assertWaits(decide(EMPTY, LONE.with(SERVING), EMPTY), "Member 2 serves cluster a");
    }

    @Test
    void aMemberFollowsOnlyALeaderOfItsCluster() {
        Status foreign = holding("b", 1L << 40, false);

        assertThat(VotingEligibility.objection(MEMBER, MEMBER)).isEmpty();
        assertThat(VotingEligibility.objection(EMPTY, foreign)).isEmpty();

        assertThat(VotingEligibility.objection(MEMBER, foreign)).contains("it holds cluster b, and not cluster a");
        assertThat(VotingEligibility.objection(EMPTY_WITH_LOGS, foreign)).isPresent();
        assertThat(VotingEligibility.objection(LONE, EMPTY)).contains("it holds no cluster, and not cluster a");
    }

    @Test
    void usersThatWereStoredBeforeTheFirstStartAreNotGivenUp() {
        var withUsers =
                new Status(ELECTING, 5, false, true, Optional.empty(), Optional.empty(), Map.of(), Optional.empty());

        assertThat(VotingEligibility.objection(withUsers, EMPTY)).isPresent();
        assertThat(VotingEligibility.objection(withUsers, MEMBER)).isEmpty();
    }

    @Test
    void aLeaderHasGoneBackOnlyIfItLacksACommittedChangeThatTheMemberHolds() {
        assertThat(VotingEligibility.lacksCommittedChanges(counting(4), 1, counting(5), 5))
                .isTrue();
        assertThat(VotingEligibility.lacksCommittedChanges(counting(3), 1, counting(4), 5))
                .isTrue();

        assertThat(VotingEligibility.lacksCommittedChanges(counting(4), 1, counting(5), 4))
                .as("uncommitted")
                .isFalse();
        assertThat(VotingEligibility.lacksCommittedChanges(counting(4), 1, counting(4), 5))
                .as("both are older")
                .isFalse();
        assertThat(VotingEligibility.lacksCommittedChanges(MEMBER, 1, counting(5), 5))
                .as("unknown")
                .isFalse();
    }

    @Test
    void aStatusRoundTripsThroughJson() {
        assertThat(Status.fromJson(counting(5).toJson())).isEqualTo(counting(5));
        assertThat(Status.fromJson(LONE.toJson())).isEqualTo(LONE);
        assertThat(Status.fromJson(EMPTY_WITH_LOGS.toJson())).isEqualTo(EMPTY_WITH_LOGS);
    }

    @Test
    void aStartingMemberWaitsBrieflyOnlyIfAllThatRespondAreStartingToo() {
        Status starting = counting(5).with(Activity.STARTING);

        assertThat(VotingEligibility.reasonToAwaitAll(1, starting, 5, Map.of(2, starting, 3, DOWN), false))
                .isPresent();
        assertThat(VotingEligibility.reasonToAwaitAll(1, starting, 5, Map.of(2, starting, 3, DOWN), true))
                .isEmpty();
        assertThat(VotingEligibility.reasonToAwaitAll(1, starting, 5, Map.of(2, starting, 3, starting), false))
                .isEmpty();
        assertThat(VotingEligibility.reasonToAwaitAll(1, starting, 5, Map.of(2, counting(5), 3, DOWN), false))
                .isEmpty();
    }

    @Test
    void aMemberWhoseDisksHaveAnOlderMetadataCounterWaitsForAll() {
        Status own = counting(5).with(Activity.STARTING);

        assertThat(VotingEligibility.reasonToAwaitAll(1, own, 5, Map.of(2, counting(6), 3, DOWN), true))
                .isEmpty();
        assertThat(VotingEligibility.reasonToAwaitAll(1, own, 5, Map.of(2, counting(7), 3, DOWN), true))
                .hasValueSatisfying(reason -> assertThat(reason).contains("older copy", "Member 3 does not answer"));
        assertThat(VotingEligibility.reasonToAwaitAll(1, own, 5, Map.of(2, counting(7), 3, counting(9)), true))
                .isEmpty();
    }

    private static Status holding(String clusterId, long zxid, boolean lone) {
        return new Status(
                ELECTING,
                zxid,
                false,
                lone,
                Optional.of(clusterId),
                Optional.of(clusterId),
                Map.of(),
                Optional.empty());
    }

    /** A status with this metadata counter for broker 1. */
    private static Status counting(long counter) {
        return new Status(
                ELECTING, 9, false, false, Optional.of("a"), Optional.of("a"), Map.of(1, counter), Optional.empty());
    }

    /** The decision of member 1. */
    private static VotingEligibility decide(Status own, MemberStatusResult... others) {
        Map<Integer, MemberStatusResult> answers = new TreeMap<>();
        for (MemberStatusResult other : others) {
            answers.put(answers.size() + 2, other);
        }
        return VotingEligibility.ofEmptyMember(own, answers);
    }

    private static void assertWaits(VotingEligibility admission, String... reason) {
        assertThat(admission)
                .isInstanceOfSatisfying(
                        VotingEligibility.Wait.class,
                        wait -> assertThat(wait.reason()).contains(reason));
    }
}
