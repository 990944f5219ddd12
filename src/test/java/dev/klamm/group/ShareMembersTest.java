package dev.klamm.group;

import static dev.klamm.group.GroupScenario.GROUP;
import static dev.klamm.group.GroupScenario.NON_MEMBER;
import static dev.klamm.group.ShareScenario.JOBS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.capacity.Capacity;
import dev.klamm.group.OffsetCopyRules.Copy;
import dev.klamm.group.ShareScenario.Member;
import dev.klamm.group.common.GroupResult;
import dev.klamm.protocol.CopyOffsets.Left;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;

class ShareMembersTest {
    private static final TopicPartition PARTITION = new TopicPartition(JOBS, 0);

    private ShareScenario share = new ShareScenario();

    @Test
    void aFirstMemberIsToldToCallSoonAndItsEmptyAssignmentDoesNotStartTheInterval() {
        share = new ShareScenario(Map.of("group.share.assignment.interval.ms", "1000"));
        Member ann = share.member("ann");

        ann.heartbeat();
        assertThat(ann.partitions).isEmpty();
        assertThat(ann.response.heartbeatIntervalMs()).isEqualTo(100);

        ann.heartbeat();
        assertThat(ann.partitions).containsExactly(0, 1);
        assertThat(ann.response.heartbeatIntervalMs()).isEqualTo(5000);
        assertThat(share.startOffsets(JOBS)).isEqualTo(Map.of(0, -1L, 1, -1L));
    }

    @Test
    void aMemberThatWaitsForTheIntervalIsToldWhenItEnds() {
        share.group.overrides().set(GROUP, Map.of("share.assignment.interval.ms", "2000"));
        share.join("ann");
        share.group.advanceMs(500);
        share.group.failOver();

        Member bob = share.join("bob");
        assertThat(bob.partitions).isEmpty();
        assertThat(bob.response.heartbeatIntervalMs()).isBetween(1490, 1500);

        share.group.advanceMs(bob.response.heartbeatIntervalMs());
        bob.heartbeat();
        assertThat(bob.partitions).hasSize(1);
    }

    @Test
    void moreMembersThanPartitionsShareThemAndKeepThemAfterAReload() {
        List<Member> members = Stream.of("a", "b", "c", "d").map(share::join).toList();
        members.forEach(Member::heartbeat);
        assertThat(members).flatMap(member -> member.partitions).containsExactlyInAnyOrder(0, 0, 1, 1);
        var before = share.describe();

        share.group.compact();
        share.group.failOver();

        assertThat(share.describe()).isEqualTo(before);
        assertThat(members.get(0).send()).isCompletedWithValue(Errors.NONE);
        assertThat(members.get(0).response.assignment()).isNull();
    }

    @Test
    void aSilentMemberIsRemovedAfterTheGroupsOwnTimeout() {
        share.group
                .overrides()
                .set(GROUP, Map.of("share.session.timeout.ms", "50000", "share.heartbeat.interval.ms", "7000"));
        Member ann = share.join("ann");
        Member bob = share.join("bob");

        share.advanceMs(49_000, ann);
        assertThat(ann.partitions).hasSize(1);
        assertThat(ann.response.heartbeatIntervalMs()).isEqualTo(7000);

        share.advanceMs(1000, ann);
        assertThat(ann.partitions).containsExactly(0, 1);
        assertThat(bob.heartbeat()).isEqualTo(Errors.UNKNOWN_MEMBER_ID);
    }

    @Test
    void aMemberThatMissedAResponseGetsItsAssignmentAgainAndAnyOtherEpochIsFenced() {
        Member ann = share.member("ann");
        ann.heartbeat();
        int first = ann.epoch;
        ann.heartbeat();

        ann.epoch = first;
        ann.partitions = List.of();
        ann.heartbeat();
        assertThat(ann.partitions).containsExactly(0, 1);

        ann.epoch++;
        assertThat(ann.heartbeat()).isEqualTo(Errors.FENCED_MEMBER_EPOCH);
    }

    @Test
    void aFullGroupAdmitsOnlyItsOwnMembers() {
        share = new ShareScenario(Map.of("group.share.max.size", "1"));
        share.join("ann");

        assertThat(share.member("bob").heartbeat()).isEqualTo(Errors.GROUP_MAX_SIZE_REACHED);
        assertThat(share.member("ann").heartbeat()).isEqualTo(Errors.NONE);
    }

    @Test
    void whatAGroupHoldsIsCountedTheSameAfterAReloadAndFreedWithIt() {
        Capacity bytes = share.group.limits().bytes();
        Member ann = share.join("ann");
        long small = bytes.used();
        share.group.setTopic(JOBS, 100);
        ann.heartbeat();
        ann.heartbeat();
        long large = bytes.used();
        assertThat(large - small).isGreaterThan(98 * 100);

        share.group.failOver();
        assertThat(bytes.used()).isEqualTo(large);

        ann.leave();
        assertThat(share.settled(share.deleteGroup())).isEqualTo(Errors.NONE);
        assertThat(bytes.used()).isZero();
        assertThat(share.group.limits().groups().used()).isZero();
        assertThat(share.group.storedKeyTypes()).containsExactly(1000);
    }

    @Test
    void atTheLimitsNothingIsAddedAndMembersGoOn() {
        Member ann = share.join("ann");
        share.group.setTopic(JOBS, 3);
        share.group.limits().bytes().add(1L << 40);

        assertThat(share.member("bob").heartbeat()).isEqualTo(Errors.POLICY_VIOLATION);
        assertThat(ann.heartbeat()).isEqualTo(Errors.NONE);
        assertThat(ann.leave()).isEqualTo(Errors.NONE);
        assertThat(share.startOffsets(JOBS)).hasSize(2);
        assertThat(share.settled(share.alter(JOBS, 5, 2))).isEqualTo(Errors.POLICY_VIOLATION);
        assertThat(share.settled(share.alter(5))).isEqualTo(Errors.NONE);
        assertThat(share.settled(share.deleteGroup())).isEqualTo(Errors.NONE);
        assertThat(share.member("bob").heartbeat()).isEqualTo(Errors.POLICY_VIOLATION);
    }

    @Test
    void anEmptyShareGroupKeepsItsIdFromOtherProtocolsAndFromMirrors() {
        share.join("ann").leave();
        GroupScenario group = share.group;
        var copied = new CompletableFuture<GroupResult<Left>>();
        var deleted = new CompletableFuture<GroupResult<Set<TopicPartition>>>();

        group.shard()
                .copy(
                        GROUP,
                        Map.of(PARTITION, new Copy(group.topics().idOf(JOBS), 0, 5, "")),
                        group.now(),
                        copied::complete);
        group.shard().deleteOffsets(GROUP, Set.of(PARTITION), deleted::complete);

        assertThat(copied.getNow(null).error()).isEqualTo(Errors.GROUP_ID_NOT_FOUND);
        assertThat(deleted.getNow(null).error()).isEqualTo(Errors.GROUP_ID_NOT_FOUND);
        assertThat(group.commit(NON_MEMBER, PARTITION, 5)).isCompletedWithValue(Errors.INCONSISTENT_GROUP_PROTOCOL);
        assertThat(group.client("old").join().joinError()).isEqualTo(Errors.INCONSISTENT_GROUP_PROTOCOL);
        assertThat(new FakeConsumer(group, "new").heartbeat()).isEqualTo(Errors.GROUP_ID_NOT_FOUND);
        assertThat(group.shard().fetch(GROUP, NON_MEMBER, null).value().committed())
                .isEmpty();
        assertThat(share.describe().groupState()).isEqualTo("Empty");
    }

    @Test
    void aGroupWithOnlyOffsetsDoesNotBecomeAShareGroup() {
        share.settled(share.group.commit(NON_MEMBER, PARTITION, 5));

        assertThat(share.member("ann").heartbeat()).isEqualTo(Errors.GROUP_ID_NOT_FOUND);
        assertThat(share.alter(0)).isCompletedWithValue(Errors.GROUP_ID_NOT_FOUND);
        assertThat(share.group.offset(PARTITION)).isEqualTo(5);
    }
}
