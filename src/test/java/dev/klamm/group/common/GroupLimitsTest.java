package dev.klamm.group.common;

import static dev.klamm.group.GroupScenario.GROUP;
import static dev.klamm.group.GroupScenario.NON_MEMBER;
import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.group.GroupScenario;
import dev.klamm.partition.TxnVerification;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;

class GroupLimitsTest {
    private GroupScenario group;

    @Test
    void atTheLimitANewGroupIsRefusedAndAnOldOneGoesOn() {
        start("max.groups", 2);
        GroupScenario.Client member = group.client("a");
        group.stabilize(member);
        assertThat(commit("old", 0, "")).isEqualTo(Errors.NONE);

        assertThat(commit("new", 0, "")).isEqualTo(Errors.POLICY_VIOLATION);
        var inTransaction = new CompletableFuture<Errors>();
        var producer = new TxnVerification("payments", 7, (short) 0, false);
        group.shard().commitInTransaction("new", NON_MEMBER, producer, offset(0, ""), inTransaction::complete);
        assertThat(inTransaction).isCompletedWithValue(Errors.POLICY_VIOLATION);

        assertThat(group.shard().ids()).containsExactlyInAnyOrder(GROUP, "old");
        assertThat(commit("old", 1, "")).isEqualTo(Errors.NONE);
        group.stabilize(member, group.client("b"));
    }

    @Test
    void aLoadTakesInMoreThanTheLimit() {
        start("max.groups", 2);
        commit("a", 0, "");
        commit("b", 0, "note");
        long bytes = group.limits().bytes().used();
        group.limits().groups().add(5); // The groups of other shards.

        group.failOver();

        assertThat(group.limits().groups().used()).isEqualTo(7);
        assertThat(group.limits().bytes().used()).isEqualTo(bytes);
        assertThat(commit("a", 1, "")).isEqualTo(Errors.NONE);
    }

    @Test
    void allRoomComesBackWithDeletionExpiryAndAnUnload() {
        start("max.groups", 1);
        commit("deleted", 0, "note");
        group.shard().delete("deleted", error -> assertThat(error).isEqualTo(Errors.NONE));
        group.commitWrites();
        assertNothingIsCounted();

        assertThat(commit("expired", 0, "")).isEqualTo(Errors.NONE);
        group.advanceMs(GroupScenario.RETENTION_MS);
        group.commitWrites();
        assertNothingIsCounted();

        assertThat(commit("moved", 0, "")).isEqualTo(Errors.NONE);
        group.shard().commit("moved", NON_MEMBER, offset(1, ""), group.now(), error -> {});
        group.shard().onUnloaded();
        group.commitWrites();
        assertNothingIsCounted();
    }

    @Test
    void largeOffsetsKeepOutNewGroupsAndThenNewPartitionsButNeverACommit() {
        start("max.groups.bytes", 10_000);
        String large = "x".repeat(1500);
        for (int partition = 0; partition < 3; partition++) {
            assertThat(commit("old", partition, large)).isEqualTo(Errors.NONE);
        }

        assertThat(commit("new", 0, "")).isEqualTo(Errors.POLICY_VIOLATION);
        assertThat(commit("old", 3, large)).isEqualTo(Errors.NONE);
        assertThat(commit("old", 4, "")).isEqualTo(Errors.POLICY_VIOLATION);
        assertThat(commit("old", 3, "")).isEqualTo(Errors.NONE);
        assertThat(commit("old", 4, "")).isEqualTo(Errors.NONE);
    }

    private void start(String setting, int value) {
        group = new GroupScenario(Map.of(setting, "" + value));
        group.setTopic("orders", 5);
    }

    private void assertNothingIsCounted() {
        assertThat(group.limits().groups().used()).isZero();
        assertThat(group.limits().bytes().used()).isZero();
    }

    private Errors commit(String groupId, int partition, String metadata) {
        var reply = new CompletableFuture<Errors>();
        group.shard().commit(groupId, NON_MEMBER, offset(partition, metadata), group.now(), reply::complete);
        group.commitWrites();
        return reply.getNow(null);
    }

    private Map<TopicPartition, CommittedOffset> offset(int partition, String metadata) {
        return Map.of(
                new TopicPartition("orders", partition),
                new CommittedOffset(Uuid.ZERO_UUID, 5, 7, metadata, group.now().wallMs(), CommittedOffset.NO_EXPIRY));
    }
}
