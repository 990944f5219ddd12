package dev.klamm.group;

import static dev.klamm.group.GroupScenario.GROUP;
import static dev.klamm.group.GroupScenario.REBALANCE_MS;
import static dev.klamm.group.GroupScenario.SESSION_MS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.group.GroupScenario.Client;
import dev.klamm.group.rebalance.MemberName;
import dev.klamm.group.rebalance.RebalanceCause;
import dev.klamm.group.rebalance.RepeatedRebalances;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.common.message.LeaveGroupRequestData.MemberIdentity;
import org.junit.jupiter.api.Test;

class RepeatedRebalancesTest {
    private static final String POLL_TIMEOUT = "consumer poll timeout has expired.";

    private final GroupScenario group = new GroupScenario();

    @Test
    void aMemberWhoseSessionKeepsTimingOutIsNamedUntilItStops() {
        Client steady = group.client("steady");
        group.stabilize(steady);
        for (int round = 1; round <= 4; round++) {
            assertThat(repeated()).isNull();
            admit(group.client("crashing"), List.of(steady));
            group.advanceMs(SESSION_MS, steady);
            admit(steady, List.of());
        }

        assertRun("crashing", RebalanceCause.SESSION_TIMEOUT, 4);
        group.advanceMs(119_000, steady);
        assertThat(repeated().continuesAt(group.now().wallMs())).isTrue();
        group.advanceMs(1000, steady);
        assertThat(repeated().continuesAt(group.now().wallMs())).isFalse();

        admit(group.client("mended"), List.of(steady));
        assertThat(repeated()).isNull();
    }

    @Test
    void aMemberThatKeepsMissingTheJoinPhaseIsNamedAndNotThoseThatWaitForIt() {
        Client steady = group.client("steady");
        group.stabilize(steady);
        for (int round = 1; round <= 4; round++) {
            Client slow = group.client("slow");
            admit(slow, List.of(steady));
            steady.join();
            group.advanceMs(REBALANCE_MS, slow);
            steady.sync();
            group.commitWrites();
        }

        assertRun("slow", RebalanceCause.REBALANCE_TIMEOUT, 4);
    }

    @Test
    void aLoneMemberCountsWhenItMissesItsPollsButNotWhenItIsAJob() {
        for (int round = 1; round <= 10; round++) {
            leaveAlone("the consumer is being closed");
        }
        assertThat(repeated()).isNull();

        for (int round = 1; round <= 4; round++) {
            leaveAlone(POLL_TIMEOUT);
        }
        assertRun("lone", RebalanceCause.POLL_TIMEOUT, 4);
    }

    @Test
    void aStartAndThreeDeploymentsOfManyMembersOfOneNameAreNoRun() {
        List<Client> members = new ArrayList<>();
        for (int count = 0; count < 20; count++) {
            join(members);
        }
        for (int restart = 0; restart < 3 * 20; restart++) {
            members.remove(0).leave();
            admit(members.get(0), members.subList(1, members.size()));
            join(members);
            assertThat(repeated()).isNull();
        }
    }

    @Test
    void aMemberThatKeepsChangingItsTopicsIsNamed() {
        Client steady = group.client("steady");
        Client fickle = group.client("fickle");
        group.stabilize(steady);
        admit(fickle, List.of(steady));
        for (int round = 1; round <= 6; round++) {
            assertThat(repeated()).isNull();
            fickle.topics = List.of("topic-" + round);
            admit(fickle, List.of(steady));
        }

        assertRun("fickle", RebalanceCause.SUBSCRIPTION, 6);
    }

    @Test
    void aKip848MemberThatKeepsLeavingAndReturningIsNamedEvenAlone() {
        group.setTopic("orders", 2);
        for (int round = 0; round <= 4; round++) {
            var member = new FakeConsumer(group, "same-process");
            group.settle(member);
            if (round < 4) {
                assertThat(repeated()).isNull();
                member.leave();
                group.commitWrites();
            }
        }

        assertRun("client", RebalanceCause.LEFT_AND_RETURNED, 4);
    }

    @Test
    void aKip848DeploymentIsNoRunButRepeatedTimeoutsAre() {
        group.setTopic("orders", 12);
        List<FakeConsumer> members = new ArrayList<>();
        for (int count = 0; count < 24; count++) {
            if (count >= 12) {
                members.remove(0).leave();
            }
            members.add(new FakeConsumer(group, "member-" + count));
            group.settle(members.toArray(FakeReader[]::new));
        }
        assertThat(repeated()).isNull();

        for (int round = 1; round <= 3; round++) {
            new FakeConsumer(group, "crashing-" + round).heartbeat();
            for (int second = 0; second < SESSION_MS / 1000; second++) {
                group.advanceMs(1000);
                members.forEach(FakeConsumer::heartbeat);
            }
        }
        assertRun("client", RebalanceCause.SESSION_TIMEOUT, 4);
    }

    @Test
    void aNewTopicToWhichEachMemberSubscribesCountsOnce() {
        group.setTopic("orders", 12);
        FakeConsumer[] members = IntStream.range(0, 12)
                .mapToObj(index -> new FakeConsumer(group, "member-" + index))
                .toArray(FakeConsumer[]::new);
        group.settle(members);

        for (int round = 1; round <= 6; round++) {
            assertThat(repeated()).isNull();
            for (FakeConsumer member : members) {
                member.subscribe("orders", "topic-" + round);
                member.heartbeat();
            }
        }

        assertRun("client", RebalanceCause.SUBSCRIPTION, 6);
    }

    private void leaveAlone(String reason) {
        Client lone = group.client("lone");
        group.stabilize(lone);
        group.leave(List.of(new MemberIdentity().setMemberId(lone.id).setReason(reason)));
        group.commitWrites();
    }

    /** A new member, and then the second rebalance that the cooperative protocol asks for. */
    private void join(List<Client> members) {
        Client added = group.client("app");
        admit(added, members);
        members.add(added);
        admit(members.get(0), members.subList(1, members.size()));
    }

    private void admit(Client first, List<Client> others) {
        first.join();
        others.forEach(Client::join);
        first.sync();
        others.forEach(Client::sync);
        group.commitWrites();
    }

    private void assertRun(String clientId, RebalanceCause cause, int count) {
        assertThat(repeated())
                .extracting(RepeatedRebalances::member, RepeatedRebalances::cause, RepeatedRebalances::count)
                .containsExactly(new MemberName(clientId, "127.0.0.1", null), cause, count);
    }

    private RepeatedRebalances repeated() {
        return group.shard().snapshot(GROUP).rebalances();
    }
}
