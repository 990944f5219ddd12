package dev.klamm.zookeeper.server;

import static dev.klamm.zookeeper.server.LocalEnsemble.until;
import static dev.klamm.zookeeper.server.MembershipChange.adding;
import static dev.klamm.zookeeper.server.MembershipChange.removing;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.klamm.config.EnsembleMember;
import dev.klamm.testing.ZooKeeperProbe;
import dev.klamm.zookeeper.ZooKeeperException;
import dev.klamm.zookeeper.znode.Write;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Changes of the members, with real servers. */
class EnsembleMembershipTest {
    /** Long enough for several elections. */
    private static final Duration A_WHILE = Duration.ofMillis(1500);

    @TempDir
    Path root;

    private LocalEnsemble ensemble;

    @BeforeEach
    void found() {
        ensemble = new LocalEnsemble(root);
        ensemble.found(1, 2, 3);
        ensemble.create(1, "/first");
    }

    @AfterEach
    void stop() {
        ensemble.close();
    }

    /** The new members have a lower and a higher id than the old, since that decides who calls whom in an election. */
    @Test
    void aMemberThatMissedTwoAdditionsVotesWithMembersThatItsListLacks() throws Exception {
        ensemble.stop(3);
        ensemble.start(ensemble.list(0, 1, 2, 3, 4), 0, 4);
        ensemble.change(adding(ensemble.entry(0)));
        assertThat(ensemble.change(adding(ensemble.entry(4)))).containsExactly(0, 1, 2, 3, 4);
        ensemble.create(4, "/later");
        ensemble.stop(1, 2);
        ensemble.start(ensemble.list(1, 2, 3), 1);
        ensemble.awaitServing(0, 1, 4);
        ensemble.stop(4);

        ensemble.start(ensemble.list(1, 2, 3), 3);

        assertThat(ensemble.rootOn(3)).contains("first", "later");
        ensemble.stop(0);
        assertNoneServes(1, 3); // They would be a majority of their list.
    }

    @Test
    void listsAloneMakeNoSecondMajority() {
        ensemble.start(ensemble.list(3, 4, 5), 4, 5);
        ensemble.stop(3);
        ensemble.start(ensemble.list(3, 4, 5), 3);
        assertThat(ensemble.rootOn(4)).contains("first");
        assertThat(ensemble.rootOn(5)).contains("first");
        assertThat(ensemble.server(4).warning().orElseThrow())
                .contains("has no vote", "klamm zookeeper add " + ensemble.entry(4));

        ensemble.stop(1, 2);

        assertNoneServes(3, 4, 5);
    }

    @Test
    void aRemovedLeaderHandsOverAndARemovedMemberReturnsWithNoVote() throws Exception {
        ensemble.start(ensemble.list(1, 2, 3, 4), 4);
        ensemble.change(adding(ensemble.entry(4)));
        int leader = ensemble.leader();
        int absent = leader % 3 + 1;
        int staying = absent % 3 + 1;
        ensemble.stop(absent);

        ensemble.change(removing(absent));
        assertThat(ensemble.change(removing(leader))).containsExactly(staying, 4);
        until(() -> ensemble.leader() != leader);
        ensemble.create(staying, "/later");
        ensemble.start(ensemble.list(1, 2, 3), absent);

        assertThat(ensemble.rootOn(absent)).contains("later");
        assertThat(ensemble.rootOn(leader)).contains("later");
        ensemble.stop(4);
        assertNoneServes(1, 2, 3);
    }

    @Test
    void aMemberMovesToANewAddressAndItsPredecessorStaysOut() throws Exception {
        EnsembleMember moved = LocalEnsemble.newEntry(3);
        List<EnsembleMember> newList = List.of(ensemble.entry(1), ensemble.entry(2), moved);
        try (var successor = LocalEnsemble.start(root.resolve("new"), moved, newList)) {
            await().during(A_WHILE).until(() -> !successor.isServing());
            assertRefused(adding(moved), "first run: klamm zookeeper remove 3");
            ensemble.change(removing(3));
            until(() -> ensemble.leader() != 3 && successor.isServing());
            assertRefused(adding(moved), "still runs");
            ensemble.stop(3);

            ensemble.change(adding(moved));
            ensemble.stop(1);
            ensemble.start(ensemble.list(1, 2, 3), 1);
            ensemble.awaitServing(1);
            ensemble.stop(2);
            ensemble.create(1, "/later"); // With the successor, though the list still has the old address.
            ensemble.start(ensemble.list(1, 2, 3), 3);

            until(() -> ensemble.server(3).warning().orElse("").contains("another server has its id"));
            assertNoneServes(3);
        }
    }

    /** The stopped member may return, and its id would then have two votes. */
    @Test
    void anEmptyServerDoesNotTakeTheIdOfAStoppedMemberAtAnotherAddress() throws Exception {
        ensemble.stop(3);
        ensemble.create(1, "/later");
        EnsembleMember moved = LocalEnsemble.newEntry(3);
        List<EnsembleMember> newList = List.of(ensemble.entry(1), ensemble.entry(2), moved);

        try (var successor = LocalEnsemble.start(root.resolve("new"), moved, newList)) {
            await().during(A_WHILE).until(() -> !successor.isServing());

            ensemble.change(removing(3));
            assertThat(ensemble.change(adding(moved))).containsExactly(1, 2, 3);
        }
    }

    @Test
    void noClientCanChangeOrDeleteTheMembership() {
        try (var probe = new ZooKeeperProbe(ensemble.server(1).connectString(), LocalEnsemble.KEYRING)) {
            byte[] stored = probe.get(EnsembleMembership.PATH).orElseThrow().data();

            assertThat(EnsembleMembership.parse(stored)).contains(EnsembleMembership.foundedBy(ensemble.list(1, 2, 3)));
            for (Write write : List.of(
                    Write.set(EnsembleMembership.PATH, stored, Write.ANY_VERSION),
                    Write.delete(EnsembleMembership.PATH, Write.ANY_VERSION))) {
                assertThatThrownBy(() -> probe.write(write))
                        .isInstanceOf(ZooKeeperException.class)
                        .hasMessageContaining("NOAUTH");
            }
        }
    }

    /** Each server keeps a list that names all five, whatever the members are. */
    @Test
    @Tag("faults")
    void aRestartAtAnyMomentOfAChangeLosesNothing() throws Exception {
        List<EnsembleMember> all = ensemble.list(1, 2, 3, 4, 5);
        ensemble.start(all, 4, 5);
        var random = new Random(1);
        List<Integer> members = List.of(1, 2, 3);
        List<String> written = new ArrayList<>();
        for (int round = 0; round < Integer.getInteger("klamm.ensemble.rounds", 12); round++) {
            ensemble.awaitServing(1, 2, 3, 4, 5);
            List<Integer> before = members;
            int id = await().pollDelay(Duration.ZERO)
                    .until(() -> 1 + random.nextInt(5), each -> before.size() > 3 || !before.contains(each));
            MembershipChange change = members.contains(id) ? removing(id) : adding(ensemble.entry(id));
            int leader = ensemble.leader();
            EmbeddedZooKeeper leading = ensemble.server(leader);
            var attempt = CompletableFuture.runAsync(() -> tryOnce(leading, change));
            Thread.sleep(random.nextInt(25));
            int victim = random.nextBoolean() ? leader : 1 + random.nextInt(5);
            ensemble.stop(victim);
            ensemble.start(all, victim);
            attempt.join();

            written.add("round" + round);
            ensemble.create(victim, "/round" + round);
            ensemble.awaitServing(1, 2, 3, 4, 5);
            members = ensemble.change(change);
            assertThat(members.contains(id)).isNotEqualTo(before.contains(id));
        }

        for (int id = 1; id <= 5; id++) {
            assertThat(ensemble.rootOn(id)).containsAll(written);
        }
    }

    private static void tryOnce(EmbeddedZooKeeper leader, MembershipChange change) {
        try {
            leader.change(change);
        } catch (MembershipRefusal | InterruptedException cutShort) {
            // The test repeats the change, as an operator would.
        }
    }

    private void assertRefused(MembershipChange change, String text) {
        assertThatThrownBy(() -> ensemble.change(change))
                .isInstanceOf(MembershipRefusal.class)
                .hasMessageContaining(text);
    }

    private void assertNoneServes(int... ids) {
        await().during(A_WHILE)
                .until(() ->
                        IntStream.of(ids).noneMatch(id -> ensemble.server(id).isServing()));
    }
}
