package dev.klamm.group;

import static dev.klamm.group.GroupScenario.GROUP;
import static dev.klamm.group.GroupScenario.NON_MEMBER;
import static dev.klamm.group.GroupScenario.RETENTION_MS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.group.GroupScenario.Client;
import dev.klamm.group.common.CommittedOffset;
import dev.klamm.group.common.GroupState;
import dev.klamm.group.common.RequestingMember;
import dev.klamm.partition.TxnVerification;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class TransactionalOffsetsTest {
    private static final TopicPartition ORDERS = new TopicPartition("orders", 0);
    private static final long PRODUCER = 7;

    private GroupScenario group = new GroupScenario();

    @ParameterizedTest
    @CsvSource({"true, 6", "false, 5"})
    void anOffsetIsUnstableFromItsRequestToItsMarkerAlsoOnTheNextCoordinator(boolean committed, long outcome) {
        store(5);
        CompletableFuture<Errors> reply = send(PRODUCER, NON_MEMBER, 6);
        assertThat(isUnstable()).isTrue();
        group.commitWrites();
        assertThat(reply).isCompletedWithValue(Errors.NONE);
        group.failOver();
        assertThat(isUnstable()).isTrue();
        assertThat(group.offset(ORDERS)).isEqualTo(5);

        end(PRODUCER, committed);

        assertThat(isUnstable()).isFalse();
        assertThat(group.offset(ORDERS)).isEqualTo(outcome);
    }

    @Test
    void aRefusedWriteLeavesNothingPending() {
        CompletableFuture<Errors> reply = send(PRODUCER, NON_MEMBER, 6);

        group.failWrite(Errors.INVALID_PRODUCER_EPOCH);

        assertThat(reply).isCompletedWithValue(Errors.INVALID_PRODUCER_EPOCH);
        assertThat(isUnstable()).isFalse();
    }

    @ParameterizedTest
    @EnumSource(names = {"EMPTY", "PREPARING_REBALANCE", "COMPLETING_REBALANCE", "STABLE"})
    void aMarkerCountsInEveryState(GroupState state) {
        Client member = group.client("member");
        group.stabilize(member);
        assertThat(send(PRODUCER, member.caller(), 6)).isNotDone();
        switch (state) {
            case EMPTY -> member.leave();
            case PREPARING_REBALANCE -> group.client("other").join();
            case COMPLETING_REBALANCE -> member.join();
            default -> {}
        }

        end(PRODUCER, true);

        assertThat(group.state()).isEqualTo(state);
        assertThat(group.offset(ORDERS)).isEqualTo(6);
    }

    @Test
    void aZombieIsFencedButAProducerThatNamesNoMemberIsNot() {
        assertThat(send(PRODUCER, new RequestingMember("ghost", null, 1), 6))
                .isCompletedWithValue(Errors.GROUP_ID_NOT_FOUND);
        Client member = group.staticClient("pod-0");
        group.stabilize(member);

        assertThat(send(PRODUCER, new RequestingMember("ghost", null, 1), 6))
                .isCompletedWithValue(Errors.UNKNOWN_MEMBER_ID);
        assertThat(send(PRODUCER, new RequestingMember("ghost", "pod-0", 1), 6))
                .isCompletedWithValue(Errors.FENCED_INSTANCE_ID);
        assertThat(send(PRODUCER, new RequestingMember(member.id, "pod-0", 0), 6))
                .isCompletedWithValue(Errors.ILLEGAL_GENERATION);
        assertThat(isUnstable()).isFalse();
        CompletableFuture<Errors> unnamed = send(PRODUCER, NON_MEMBER, 6);
        group.commitWrites();
        assertThat(unnamed).isCompletedWithValue(Errors.NONE);
    }

    @Test
    void aMemberThatHasLostThePartitionIsFencedByItsEpoch() {
        group.setTopic("orders", 1);
        var member = new FakeConsumer(group, "a");
        group.settle(member);
        RequestingMember earlier = member.caller();
        member.subscribe("returns");
        group.settle(member);

        assertThat(send(PRODUCER, earlier, 6)).isCompletedWithValue(Errors.STALE_MEMBER_EPOCH);
    }

    @Test
    void expiryLeavesAPartitionWithAPendingOffsetAlone() {
        store(5);
        group.advanceMs(RETENTION_MS - 1000);
        assertThat(send(PRODUCER, NON_MEMBER, 6)).isNotDone();
        group.commitWrites();

        group.advanceMs(1000);
        end(PRODUCER, true);

        assertThat(group.offset(ORDERS)).isEqualTo(6);
    }

    @Test
    void aDeletedTopicOrGroupStaysDeletedWhenTheTransactionCommits() {
        for (Runnable deletion : List.<Runnable>of(
                () -> group.announceDeletion("orders"), () -> group.shard().delete(GROUP, error -> {}))) {
            assertThat(send(PRODUCER, NON_MEMBER, 6)).isNotDone();
            group.commitWrites();
            deletion.run();

            end(PRODUCER, true);

            assertThat(group.offset(ORDERS)).isEqualTo(-1);
            group.failOver();
            assertThat(group.state()).isEqualTo(GroupState.DEAD);
        }
    }

    /** Offsets rise with each write, so the last one in the log that counts is simply the greatest. */
    @Test
    void theLastOffsetInTheLogWinsWhenLiveAfterAReplayAndAfterCompaction() {
        for (int seed = 0; seed < 200; seed++) {
            group = new GroupScenario();
            var random = new Random(seed);
            Map<Long, Long> open = new HashMap<>();
            long expected = -1;
            for (long offset = 0; offset < 30; offset++) {
                long producer = random.nextInt(3);
                int dice = random.nextInt(10);
                if (dice == 0) {
                    store(offset);
                    expected = offset;
                } else if (dice < 5) {
                    assertThat(send(producer, NON_MEMBER, offset)).isNotDone();
                    group.commitWrites();
                    open.put(producer, offset);
                } else if (dice < 9) {
                    Long pending = open.remove(producer);
                    end(producer, dice < 8);
                    expected = dice < 8 && pending != null ? Math.max(expected, pending) : expected;
                } else {
                    if (open.isEmpty()) {
                        group.compact();
                    }
                    group.failOver();
                }
                long settled = expected;
                assertThat(group.offset(ORDERS)).as("seed %d", seed).isEqualTo(settled);
                assertThat(isUnstable())
                        .as("seed %d", seed)
                        .isEqualTo(open.values().stream().anyMatch(pending -> pending > settled));
            }
        }
    }

    private CompletableFuture<Errors> send(long producerId, RequestingMember caller, long offset) {
        var reply = new CompletableFuture<Errors>();
        var committed =
                new CommittedOffset(Uuid.ZERO_UUID, offset, -1, "", group.now().wallMs(), CommittedOffset.NO_EXPIRY);
        group.shard()
                .commitInTransaction(
                        GROUP,
                        caller,
                        new TxnVerification("transfers", producerId, (short) 0, false),
                        Map.of(ORDERS, committed),
                        reply::complete);
        return reply;
    }

    private void store(long offset) {
        assertThat(group.commit(NON_MEMBER, ORDERS, offset)).isNotDone();
        group.commitWrites();
    }

    private void end(long producerId, boolean committed) {
        group.endTransaction(producerId, committed);
        group.commitWrites();
    }

    private boolean isUnstable() {
        return group.shard()
                .fetch(GROUP, NON_MEMBER, List.of(ORDERS))
                .value()
                .unstable()
                .contains(ORDERS);
    }
}
