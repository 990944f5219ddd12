package dev.klamm.zookeeper.server;

import static dev.klamm.zookeeper.server.MembershipChange.adding;
import static dev.klamm.zookeeper.server.MembershipChange.removing;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.klamm.config.EnsembleMember;
import dev.klamm.zookeeper.server.MemberStatusResult.Activity;
import dev.klamm.zookeeper.server.MemberStatusResult.Declined;
import dev.klamm.zookeeper.server.MemberStatusResult.Status;
import dev.klamm.zookeeper.server.MemberStatusResult.Unreachable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The decisions about the members. Member 1 leads, and all servers follow it unless a test says otherwise. */
class MembershipChangeTest {
    private static final EnsembleMembership THREE = membership(3);
    private static final MemberStatusResult DOWN = new Unreachable("refused");

    private final Map<EnsembleMember, MemberStatusResult> exceptions = new HashMap<>();

    @Test
    void aChangeThatWasMadeBeforeChangesNothing() throws MembershipRefusal {
        EnsembleMembership four = apply(adding(entry(4)), THREE);
        EnsembleMembership three = apply(removing(4), four);

        assertThat(List.of(four.version(), three.version())).containsExactly(1, 2);
        assertThat(apply(adding(entry(4)), four)).isEqualTo(four);
        assertThat(apply(removing(4), three)).isEqualTo(three);
        assertRefused(removing(7), three, "not among the members [1, 2, 3]");
    }

    @Test
    void aNewMemberMustFollowTheLeaderUnderItsOwnEntry() {
        exceptions.put(entry(4), DOWN);
        assertRefused(adding(entry(4)), THREE, "First start broker 4");

        exceptions.put(entry(4), status(entry(4), Activity.STARTING, 0, 0, THREE));
        assertRefused(adding(entry(4)), THREE, "has not copied");

        exceptions.put(entry(4), serving(parse("4@alias:2181")));
        assertRefused(adding(entry(4)), THREE, "lists itself as 4@alias:2181");

        assertRefused(adding(parse("4@h1:2182")), THREE, "has a port of the member 1@h1:2181");
        assertRefused(adding(entry(10)), membership(MembershipChange.MAX_MEMBERS), "takes no more");
    }

    @Test
    void noChangeLeavesTheEnsembleWithoutAQuorum() throws MembershipRefusal {
        exceptions.put(entry(3), DOWN);

        assertRefused(removing(2), THREE, "the members [1, 3] need 2, and [3] do not serve");
        assertThat(apply(adding(entry(4)), THREE).ids()).containsExactly(1, 2, 3, 4);
        assertRefused(removing(2), apply(removing(3), THREE), "at least two members");
    }

    /** Until it is committed, the change needs a majority of the present members, which the removed one may leave. */
    @Test
    void aRemovalDoesNotDependOnTheMemberThatItRemoves() throws MembershipRefusal {
        exceptions.put(entry(3), DOWN);

        assertRefused(removing(4), membership(4), "the members [1, 2, 3] need 3, and [3] do not serve");
        assertThat(apply(removing(3), membership(4)).ids()).containsExactly(1, 2, 4);
    }

    @Test
    void aMemberOfAnEarlierReleasePreventsAChangeAndMayNotLeadAfterOne() {
        var earlier = Status.UNDETERMINED.with(Activity.SERVING);
        for (MemberStatusResult result : List.of(earlier, new Declined())) {
            exceptions.put(entry(3), result);

            assertRefused(adding(entry(4)), THREE, "Upgrade all members first");
            assertThat(MembershipRules.objection(entry(1), THREE, result)).isEmpty();
            assertThat(MembershipRules.objection(entry(1), THREE.with(entry(4)), result))
                    .isPresent();
        }
    }

    @Test
    void aListGivesAddressesExceptThoseThatAMemberHasLeft() {
        EnsembleMembership moved = THREE.without(entry(3)).with(parse("3@new:2181"));

        assertThat(moved.withAddressesOf(List.of(parse("1@proxy:1:2:4"), entry(3), entry(4)))
                        .toSetting())
                .isEqualTo("1@proxy:1:2:4,2@h2:2181,3@new:2181");
        assertThat(moved.hasReplaced(entry(3))).isTrue();
        assertThat(moved.without(parse("3@new:2181")).with(entry(3)).counts(entry(3)))
                .isTrue();
    }

    @Test
    void aMembershipIsAdoptedFromAServerThatServesOrCouldWinTheElection() {
        EnsembleMembership four = THREE.with(entry(4));
        Status own = status(entry(1), Activity.ELECTING, 2, 10, THREE);

        assertThat(later(own, status(entry(2), Activity.ELECTING, 2, 11, four))).contains(four);
        assertThat(later(own, status(entry(2), Activity.SERVING, 2, 9, four))).contains(four);
        assertThat(later(own, status(entry(2), Activity.ELECTING, 1, 11, four)))
                .as("a change that a later leader did not have")
                .isEmpty();
        assertThat(later(own, status(entry(2), Activity.ELECTING, 2, 11, THREE.without(entry(2)))))
                .as("a leader that has only logged its own removal")
                .isEmpty();
    }

    private EnsembleMembership apply(MembershipChange change, EnsembleMembership current) throws MembershipRefusal {
        Map<EnsembleMember, MemberStatusResult> statuses = new HashMap<>();
        change.serversToAsk(current)
                .forEach(server -> statuses.put(server, exceptions.getOrDefault(server, serving(server))));
        return change.applyTo(current, 1, statuses);
    }

    private void assertRefused(MembershipChange change, EnsembleMembership current, String text) {
        assertThatThrownBy(() -> apply(change, current)).hasMessageContaining(text);
    }

    private static Optional<EnsembleMembership> later(Status own, Status other) {
        return MembershipRules.laterThan(own, List.of(DOWN, Status.fromJson(other.toJson())));
    }

    private static Status serving(EnsembleMember self) {
        return status(self, Activity.SERVING, 1, 1, THREE);
    }

    private static Status status(
            EnsembleMember self, Activity activity, long epoch, long zxid, EnsembleMembership membership) {
        int leaderId = activity == Activity.SERVING ? 1 : Participation.NO_LEADER;
        var participation = new Participation(self, epoch, Optional.of(membership), leaderId);
        return new Status(
                activity, zxid, false, false, Optional.of("a"), Optional.of("a"), Map.of(), Optional.of(participation));
    }

    private static EnsembleMembership membership(int size) {
        return EnsembleMembership.foundedBy(IntStream.rangeClosed(1, size)
                .mapToObj(MembershipChangeTest::entry)
                .toList());
    }

    private static EnsembleMember entry(int id) {
        return parse(id + "@h" + id + ":2181");
    }

    private static EnsembleMember parse(String entry) {
        return EnsembleMember.parse(entry).orElseThrow();
    }
}
