package dev.klamm.group;

import static dev.klamm.group.GroupScenario.GROUP;
import static dev.klamm.group.GroupScenario.NON_MEMBER;
import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.group.GroupActivity.Status;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

class GroupActivityTest {
    private final GroupScenario group = new GroupScenario();

    @Test
    void aGroupWithoutMembersIsActiveForAMinuteAfterItsCommit() {
        group.setTopic("orders", 1);
        assertThat(group.commit(NON_MEMBER, new TopicPartition("orders", 0), 5)).isNotCompletedExceptionally();
        group.commitWrites();

        group.advanceMs(59_999);
        assertActive(true);
        group.advanceMs(1);
        assertActive(false);
    }

    @Test
    void aGroupWithMembersIsActiveWithoutCommits() {
        GroupScenario.Client member = group.client("a");
        group.stabilize(member);

        group.advanceMs(120_000, member);

        assertActive(true);
    }

    @Test
    void anIdleGroupIsNamedAgainOnlyWhenItChanges() {
        group.setTopic("orders", 1);
        assertThat(group.commit(NON_MEMBER, new TopicPartition("orders", 0), 5)).isNotCompletedExceptionally();
        group.commitWrites();
        group.advanceMs(60_000);
        assertActive(false);
        group.advanceMs(10_000);
        assertThat(group.takeChanges()).isEmpty();

        group.failOver();
        assertActive(false);

        group.advanceMs(GroupScenario.RETENTION_MS);
        group.commitWrites();
        assertThat(group.takeChanges()).containsExactly(new GroupActivity(GROUP, Status.GONE));
        assertThat(group.takeChanges()).isEmpty();
    }

    @Test
    void theGroupsOfAnUnloadedShardAreGone() {
        group.stabilize(group.client("a"));

        group.shard().onUnloaded();

        assertThat(group.takeChanges()).containsExactly(new GroupActivity(GROUP, Status.GONE));
    }

    private void assertActive(boolean active) {
        assertThat(group.takeChanges()).containsExactly(new GroupActivity(GROUP, active ? Status.ACTIVE : Status.IDLE));
    }
}
