package dev.klamm.zookeeper.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.zookeeper.server.EnsembleStatus.Kind;
import dev.klamm.zookeeper.server.EnsembleStatus.Member;
import dev.klamm.zookeeper.server.EnsembleStatus.State;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EnsembleStatusTest {
    /** A letter for each member: leader, follower, electing, with no data (0), or unreachable (-). */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            LFFFF | true  | 2 | true  | All 5 members of ZooKeeper serve, and its quorum can take 2 more failures.
            LFFF- | true  | 1 | false | can take 1 more failure. Bring back the member of broker 5.
            LFF-0 | true  | 0 | false | cannot take another failure. Bring back the members of brokers 4 and 5.
            LF    | true  | 0 | false | Add a member
            F--   | true  | 0 | false | 1 of ZooKeeper's 3 members serve
            ---   | true  |   | false | Let brokers reach the members' election ports.
            EE-   | false |   | false | has no leader, though 2 of its 3 members are up
            E0-   | false |   | false | has lost its majority: it needs 2 of its 3 members, and has 1.
            """)
    void saysHowMuchTheQuorumCanTake(
            String members, boolean connected, @Nullable Integer tolerated, boolean healthy, String summary) {
        EnsembleStatus status = EnsembleStatus.of(ensemble(members, connected).toResponse());

        assertThat(status.hasQuorum()).isEqualTo(connected);
        assertThat(status.failuresTolerated().orElse(null)).isEqualTo(tolerated);
        assertThat(status.isHealthy()).isEqualTo(healthy);
        assertThat(status.summary()).contains(summary);
    }

    @Test
    void anExternalZooKeeperIsJudgedByTheSessionAlone() {
        assertThat(new EnsembleStatus(Kind.EXTERNAL, "zk:2181", true, List.of()).isHealthy())
                .isTrue();
        assertThat(new EnsembleStatus(Kind.EXTERNAL, "zk:2181", false, List.of()).summary())
                .startsWith("This broker cannot reach ZooKeeper at zk:2181.");
    }

    @Test
    void aDrainOfMembersSaysWhatToDoWithThem() {
        assertThat(ensemble("LFF", true).warningOnDraining(List.of(4))).isEmpty();
        assertThat(ensemble("LFF", true).warningOnDraining(List.of(3, 4)).orElseThrow())
                .startsWith("Broker 3 runs 1 of ZooKeeper's 3 members")
                .contains("klamm zookeeper add");
        assertThat(ensemble("LFFFF", true).warningOnDraining(List.of(4, 5)).orElseThrow())
                .endsWith("for good, run: klamm zookeeper remove 4 5");
    }

    private static EnsembleStatus ensemble(String letters, boolean connected) {
        List<State> states = List.of(State.LEADER, State.FOLLOWER, State.ELECTING, State.EMPTY, State.UNREACHABLE);
        List<Member> members = IntStream.range(0, letters.length())
                .mapToObj(at -> new Member(at + 1, "", states.get("LFE0-".indexOf(letters.charAt(at))), null))
                .toList();
        return new EnsembleStatus(Kind.ENSEMBLE, "", connected, members);
    }
}
