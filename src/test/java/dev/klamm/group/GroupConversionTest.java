package dev.klamm.group;

import static dev.klamm.group.GroupScenario.GROUP;
import static dev.klamm.group.GroupScenario.REBALANCE_MS;
import static dev.klamm.group.GroupScenario.SESSION_MS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.group.common.GroupState;
import dev.klamm.group.common.GroupType;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.LongStream;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.LeaveGroupRequestData.MemberIdentity;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Online upgrades of groups from the classic protocol to KIP-848, and downgrades. */
class GroupConversionTest {
    private static final int CLASSIC_KEY = 2;

    private GroupScenario group = scenario("bidirectional");

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aLiveGroupUpgradesAndDowngradesAndTheLogHoldsOneProtocolAtATime(boolean cooperative) {
        var classic = new FakeClassicConsumer(group, cooperative);
        group.settle(classic);
        String id = classic.id;

        var modern = new FakeConsumer(group, "modern");
        modern.heartbeat();
        assertThat(modern.reading()).isEmpty();
        assertThat(group.storedKeyTypes()).doesNotContain(CLASSIC_KEY);
        group.failOver();
        assertThat(group.commit(classic.caller(), new TopicPartition("orders", 0), 5))
                .isNotDone();
        group.settle(classic, modern);
        assertThat(type()).isEqualTo(GroupType.CONSUMER);
        assertThat(group.state()).isEqualTo(GroupState.STABLE);
        assertThat(modern.reading()).hasSize(3).doesNotContainAnyElementsOf(classic.reading());

        modern.leave();
        group.settle(classic);
        assertThat(group.storedKeyTypes()).containsOnly(1, CLASSIC_KEY);
        group.failOver();
        group.settle(classic);
        assertThat(type()).isEqualTo(GroupType.CLASSIC);
        assertThat(classic.reading()).hasSize(6);
        assertThat(classic.id).isEqualTo(id);
    }

    @Test
    void aStaticMemberChangesProtocolWithItsPartitions() {
        var classic = new FakeClassicConsumer(group, false);
        classic.instanceId = "pod-0";
        var other = new FakeClassicConsumer(group, false);
        group.settle(classic, other);
        Set<TopicPartition> before = classic.reading();
        var modern = new FakeConsumer(group, "modern");
        modern.instanceId = "pod-0";

        modern.heartbeat();

        assertThat(modern.reading()).hasSize(3).isEqualTo(before);
        classic.step();
        assertThat(classic.error).isEqualTo(Errors.FENCED_INSTANCE_ID);
    }

    @Test
    void whatACooperativeMemberHasYetToGiveUpGoesToNobodyElse() {
        var leader = new FakeClassicConsumer(group, true);
        group.settle(leader);
        var slow = new FakeClassicConsumer(group, true);
        group.settle(leader, slow);
        var third = new FakeClassicConsumer(group, true);
        for (int step = 0; step < 3; step++) {
            List.of(third, leader, slow).forEach(FakeReader::step);
        }
        leader.step();
        group.commitWrites();
        assertThat(group.state()).isEqualTo(GroupState.STABLE);
        assertThat(slow.reading()).as("before it has heard of its loss").hasSize(3);

        var modern = new FakeConsumer(group, "modern");
        modern.heartbeat();
        group.settle(leader, third, modern);

        assertThat(reading(List.of(leader, slow, third, modern))).doesNotHaveDuplicates();
        group.settle(leader, slow, third, modern);
        assertThat(reading(List.of(leader, slow, third, modern)))
                .doesNotHaveDuplicates()
                .hasSize(6);
    }

    @Test
    void aClassicMemberThatDoesNotJoinWhenAskedIsRemoved() {
        var classic = new FakeClassicConsumer(group, true);
        var modern = new FakeConsumer(group, "modern");
        group.settle(classic);
        modern.heartbeat();
        for (int passedMs = 0; passedMs < REBALANCE_MS; passedMs += 1000) {
            assertThat(group.shard().heartbeat(GROUP, classic.caller(), group.now()))
                    .isEqualTo(Errors.REBALANCE_IN_PROGRESS);
            group.advanceMs(1000);
            modern.heartbeat();
        }

        assertThat(modern.reading()).hasSize(6);
    }

    @ParameterizedTest
    @ValueSource(strings = {"session", "operator"})
    void aRemovedCooperativeMemberLearnsThatItsPartitionsAreLostBeforeItIsAdmittedAgain(String removedBy) {
        var modern = new FakeConsumer(group, "modern");
        var classic = new FakeClassicConsumer(group, true);
        group.settle(modern, classic);
        group.setTopic("orders", 8);
        classic.step();
        assertThat(classic.error).isEqualTo(Errors.REBALANCE_IN_PROGRESS);
        String oldId = classic.id;
        if (removedBy.equals("operator")) {
            group.leave(List.of(new MemberIdentity().setMemberId(oldId)));
        } else {
            group.advanceMs(SESSION_MS - 1);
            modern.heartbeat();
            group.advanceMs(1);
        }
        group.settle(modern);
        assertThat(modern.reading()).hasSize(8);

        classic.step();
        group.commitWrites();

        assertThat(classic.error).isEqualTo(Errors.UNKNOWN_MEMBER_ID);
        assertThat(classic.reading()).isEmpty();
        group.settle(modern, classic);
        assertThat(classic.id).isNotEqualTo(oldId);
        assertThat(classic.reading()).hasSize(4).doesNotContainAnyElementsOf(modern.reading());
    }

    @Test
    void aClassicMemberJoinsOnlyUnderAnIdThatItWasJustGiven() {
        var modern = new FakeConsumer(group, "modern");
        group.settle(modern);
        var late = new FakeClassicConsumer(group, true);
        late.step();
        assertThat(late.error).isEqualTo(Errors.MEMBER_ID_REQUIRED);
        group.advanceMs(SESSION_MS - 1);
        modern.heartbeat();
        group.advanceMs(2);

        for (String id : List.of(late.id, "invented", modern.id)) {
            late.id = id;
            late.step();
            group.commitWrites();
            assertThat(late.error).as(id).isEqualTo(Errors.UNKNOWN_MEMBER_ID);
        }
    }

    @Test
    void classicMembersMustStillShareAnAssignor() {
        group.settle(new FakeConsumer(group, "modern"), new FakeClassicConsumer(group, false));
        var odd = new FakeClassicConsumer(group, false);
        odd.protocol = "roundrobin";

        odd.step();

        assertThat(odd.error).isEqualTo(Errors.INCONSISTENT_GROUP_PROTOCOL);
    }

    @Test
    void aGroupWhoseAssignorPassesDataOfItsOwnStaysClassic() {
        var classic = new FakeClassicConsumer(group, false);
        classic.userData = ByteBuffer.allocate(1);
        group.settle(classic);

        assertThat(new FakeConsumer(group, "modern").heartbeat()).isEqualTo(Errors.GROUP_ID_NOT_FOUND);
        assertThat(type()).isEqualTo(GroupType.CLASSIC);
        assertThat(group.state()).isEqualTo(GroupState.STABLE);
    }

    @ParameterizedTest
    @CsvSource({"disabled, GROUP_ID_NOT_FOUND", "downgrade, GROUP_ID_NOT_FOUND", "upgrade, NONE"})
    void thePolicyBindsOnlyGroupsWithMembers(String policy, Errors whileLive) {
        group = scenario(policy);
        var classic = new FakeClassicConsumer(group, false);
        var modern = new FakeConsumer(group, "modern");
        group.settle(classic);
        assertThat(modern.heartbeat()).isEqualTo(whileLive);

        classic.leave();
        group.settle(modern);
        assertThat(modern.reading()).hasSize(6);
        modern.leave();
        group.commitWrites();
        group.settle(new FakeClassicConsumer(group, false));

        assertThat(type()).isEqualTo(GroupType.CLASSIC);
    }

    /** Members of both protocols come and go while responses are lost, writes fail and coordinators change. */
    @Test
    void noPartitionEverHasTwoReadersAndInTheEndEachHasOne() {
        LongStream.range(0, 300).forEach(this::churn);
    }

    private void churn(long seed) {
        group = scenario("bidirectional");
        var random = new Random(seed);
        boolean cooperative = random.nextBoolean();
        List<FakeReader> readers = new ArrayList<>(List.of(new FakeConsumer(group, "first")));
        for (int step = 0; step < 300; step++) {
            FakeReader reader = readers.get(random.nextInt(readers.size()));
            int dice = random.nextInt(100);
            if (dice < 4 && readers.size() < 5) {
                readers.add(
                        random.nextBoolean()
                                ? new FakeConsumer(group, "m" + step)
                                : new FakeClassicConsumer(group, cooperative));
            } else if (dice < 8 && readers.size() > 1) {
                reader.leave();
                readers.remove(reader);
            } else if (dice < 12 && reader instanceof FakeConsumer consumer) {
                consumer.losesNextResponse = true;
            } else if (dice < 15 && group.isWriting()) {
                group.failWrite(Errors.COORDINATOR_NOT_AVAILABLE);
            } else if (dice == 15) {
                group.compact();
                group.failOver();
            } else if (dice < 40) {
                group.commitWrites();
            } else {
                reader.step();
            }
            assertThat(reading(readers)).as("seed %d, step %d", seed, step).doesNotHaveDuplicates();
        }
        // Long enough for the sessions of members whose leave was lost to expire.
        for (int passedMs = 0; passedMs <= 2 * SESSION_MS; passedMs += SESSION_MS / 2) {
            group.settle(readers.toArray(FakeReader[]::new));
            group.advanceMs(SESSION_MS / 2);
        }
        group.settle(readers.toArray(FakeReader[]::new));
        assertThat(reading(readers)).as("seed %d", seed).doesNotHaveDuplicates().hasSize(6);
        assertThat(group.state()).as("seed %d", seed).isEqualTo(GroupState.STABLE);
    }

    private static List<TopicPartition> reading(List<FakeReader> readers) {
        return readers.stream().flatMap(reader -> reader.reading().stream()).toList();
    }

    private GroupType type() {
        return group.shard().describe(GROUP).type();
    }

    private static GroupScenario scenario(String policy) {
        var scenario = new GroupScenario(Map.of("group.consumer.migration.policy", policy));
        scenario.setTopic("orders", 6);
        return scenario;
    }
}
