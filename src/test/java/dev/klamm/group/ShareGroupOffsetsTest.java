package dev.klamm.group;

import static dev.klamm.group.GroupScenario.GROUP;
import static dev.klamm.group.GroupScenario.RETENTION_MS;
import static dev.klamm.group.ShareScenario.JOBS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.group.FakeShareStates.State;
import dev.klamm.group.ShareScenario.Member;
import dev.klamm.share.state.ShareKey;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** How a share group initializes, replaces and deletes the state of its partitions. */
class ShareGroupOffsetsTest {
    private static final Map<Integer, Long> UNCHOSEN = both(-1);

    enum Fault {
        FAILOVER,
        FAILED_WRITE,
        CALL_TIMEOUT
    }

    enum Change {
        ALTER(share -> share.alter(20), both(20)),
        DELETE_OFFSETS(ShareScenario::deleteOffsets, Map.of()),
        DELETE_GROUP(ShareScenario::deleteGroup, Map.of());

        @SuppressWarnings("ImmutableEnumChecker") // It has no state.
        final Function<ShareScenario, CompletableFuture<Errors>> request;

        @SuppressWarnings("ImmutableEnumChecker") // Made by Map.of.
        final Map<Integer, Long> result;

        Change(Function<ShareScenario, CompletableFuture<Errors>> request, Map<Integer, Long> result) {
            this.request = request;
            this.result = result;
        }
    }

    private ShareScenario share = new ShareScenario();

    @ParameterizedTest
    @EnumSource
    void initializingSurvivesAFaultAtEveryStep(Fault fault) {
        boolean more = true;
        for (int steps = 0; more; steps++) {
            share = new ShareScenario();
            Member ann = share.member("ann");
            CompletableFuture<Errors> joined = ann.send();
            more = failAfter(steps, fault);

            share.advanceMs(3000, ann);
            share.store.deliverDelayed();

            assertThat(joined).isDone();
            assertThat(ann.partitions).as("after %d steps", steps).containsExactly(0, 1);
            assertThat(share.startOffsets(JOBS)).isEqualTo(UNCHOSEN);
        }
    }

    @ParameterizedTest
    @EnumSource
    void aChangeIsWholeOrAbsentAfterAFaultAtEveryStepAndItsLateCallsTouchNothingNewer(Change change) {
        for (Fault fault : Fault.values()) {
            boolean more = true;
            for (int steps = 0; more; steps++) {
                share = new ShareScenario();
                share.settled(share.alter(10));
                CompletableFuture<Errors> reply = change.request.apply(share);
                more = failAfter(steps, fault);
                share.advanceMs(3000);

                String when = fault + " after " + steps + " steps";
                boolean wasStored = steps > 0 || fault == Fault.CALL_TIMEOUT;
                assertThat(reply).as(when).isDone();
                assertThat(wasStored || reply.getNow(null) != Errors.NONE)
                        .as(when)
                        .isTrue();
                assertThat(share.startOffsets(JOBS)).as(when).isEqualTo(wasStored ? change.result : both(10));

                share.settled(share.deleteGroup());
                share.group.compact();
                share.group.failOver();
                assertThat(share.settled(share.alter(30))).as(when).isEqualTo(Errors.NONE);
                share.store.deliverDelayed();
                assertThat(share.join("ann").partitions).as(when).containsExactly(0, 1);
                assertThat(share.startOffsets(JOBS)).as(when).isEqualTo(both(30));
            }
        }
    }

    @Test
    void stateThatALateCallBroughtBackIsReplacedWhenTheGroupIsMadeAgain() {
        CompletableFuture<Errors> lost = share.alter(20);
        failAfter(1, Fault.FAILOVER);
        share.settle();
        assertThat(lost).isCompletedWithValue(Errors.NOT_COORDINATOR);
        assertThat(share.settled(share.deleteGroup())).isEqualTo(Errors.NONE);
        share.store.deliverDelayed();
        share.group.compact();
        share.group.failOver();

        share.join("ann");

        assertThat(share.startOffsets(JOBS)).isEqualTo(UNCHOSEN);
    }

    @Test
    void nobodyJoinsDuringAChangeAndNothingChangesWhileThereAreMembers() {
        CompletableFuture<Errors> altered = share.alter(10);
        share.group.commitWrites();
        assertThat(share.member("ann").send()).isCompletedWithValue(Errors.COORDINATOR_LOAD_IN_PROGRESS);
        assertThat(share.deleteOffsets()).isCompletedWithValue(Errors.COORDINATOR_LOAD_IN_PROGRESS);
        assertThat(share.deleteGroup()).isCompletedWithValue(Errors.COORDINATOR_NOT_AVAILABLE);
        assertThat(share.settled(altered)).isEqualTo(Errors.NONE);

        share.join("ann");
        for (Change change : Change.values()) {
            assertThat(change.request.apply(share)).isCompletedWithValue(Errors.NON_EMPTY_GROUP);
        }
        assertThat(share.startOffsets(JOBS)).isEqualTo(both(10));
    }

    @Test
    void aPartitionWhoseChangeIsUnconfirmedIsAssignedToNobody() {
        share.settled(share.alter(10));
        CompletableFuture<Errors> altered = share.alter(JOBS, 20, 1);
        failAfter(1, Fault.CALL_TIMEOUT);
        assertThat(share.settled(altered)).isEqualTo(Errors.COORDINATOR_NOT_AVAILABLE);

        Member ann = share.join("ann");
        assertThat(ann.partitions).containsExactly(0);
        assertThat(ann.response.heartbeatIntervalMs()).isEqualTo(1000);

        share.advanceMs(1000, ann);
        assertThat(ann.partitions).containsExactly(0, 1);
        assertThat(share.startOffsets(JOBS)).isEqualTo(Map.of(0, 10L, 1, 20L));
    }

    @Test
    void stateThatIsNewerThanTheGroupsLogIsKeptAndCanStillBeChanged() {
        share.store.states.put(new ShareKey(GROUP, share.group.topics().idOf(JOBS), 0), new State(50, 7));

        Member ann = share.join("ann");
        assertThat(ann.partitions).containsExactly(0, 1);
        assertThat(share.startOffsets(JOBS)).isEqualTo(Map.of(0, 7L, 1, -1L));

        ann.leave();
        share.group.failOver();
        assertThat(share.settled(share.alter(20))).isEqualTo(Errors.NONE);
        assertThat(share.startOffsets(JOBS)).isEqualTo(both(20));
    }

    @Test
    void onlyPartitionsThatCameAfterTheGroupStartAtZero() {
        share.settled(share.alter(JOBS, 10, 0));
        share.group.failOver();
        share.group.setTopic(JOBS, 3);

        assertThat(share.join("ann").partitions).containsExactly(0, 1, 2);
        assertThat(share.startOffsets(JOBS)).isEqualTo(Map.of(0, 10L, 1, -1L, 2, 0L));
    }

    @Test
    void aTopicWithMorePartitionsThanMayBeInFlightIsInitializedInParts() {
        share.group.setTopic(JOBS, 10_001);
        Member ann = share.member("ann");

        ann.heartbeat();
        assertThat(share.store.states).hasSize(10_000);
        ann.heartbeat();
        assertThat(share.startOffsets(JOBS).get(10_000)).isEqualTo(-1);
    }

    @Test
    void aRecreatedTopicStartsAtZeroAndItsPredecessorIsThenForgotten() {
        Member ann = share.join("ann");
        long bytes = share.group.limits().bytes().used();
        share.group.deleteTopic(JOBS);
        share.advanceMs(5000, ann);
        assertThat(ann.partitions).isEmpty();
        share.group.failOver();

        share.group.setTopic(JOBS, 2);
        share.advanceMs(5000, ann);

        assertThat(ann.partitions).containsExactly(0, 1);
        assertThat(share.startOffsets(JOBS)).isEqualTo(both(0));
        assertThat(share.group.limits().bytes().used()).isEqualTo(bytes);
    }

    @Test
    void aTopicThatOnlyThisBrokersMetadataLacksIsNotForgotten() {
        share.settled(share.alter(10));
        Member ann = share.join("ann");
        ann.topics = List.of("other");
        Uuid id = share.group.topics().idOf(JOBS);
        share.group.deleteTopic(JOBS);
        share.group.registry().ids.put(JOBS, id);

        share.advanceMs(5000, ann);

        ann.leave();
        assertThat(share.settled(share.deleteOffsets())).isEqualTo(Errors.NONE);
        assertThat(share.store.states).isEmpty();
    }

    @Test
    void aGroupExpiresOnlyOnceItHasNoState() {
        share.join("ann").leave();
        share.advanceMs(RETENTION_MS + 5000);
        assertThat(share.group.shard().ids()).containsExactly(GROUP);

        share.group.deleteTopic(JOBS);
        share.advanceMs(5000);
        assertThat(share.group.shard().ids()).isEmpty();
        assertThat(share.group.limits().bytes().used()).isZero();
    }

    /** A fault that does not apply at that step is left out. Returns whether there are further steps. */
    private boolean failAfter(int steps, Fault fault) {
        boolean more = true;
        for (int i = 0; i < steps; i++) {
            more = share.step();
        }
        if (fault == Fault.FAILOVER) {
            share.store.delayAll();
            share.group.failOver();
        } else if (fault == Fault.FAILED_WRITE && share.group.isWriting()) {
            share.group.failWrite(Errors.COORDINATOR_NOT_AVAILABLE);
        } else if (fault == Fault.CALL_TIMEOUT && share.store.isCalled()) {
            share.store.timeOutNext();
        }
        return more;
    }

    private static Map<Integer, Long> both(long offset) {
        return Map.of(0, offset, 1, offset);
    }
}
