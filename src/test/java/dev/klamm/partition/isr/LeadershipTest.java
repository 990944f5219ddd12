package dev.klamm.partition.isr;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.metadata.BrokerIdentity;
import dev.klamm.partition.isr.AlterPartitionResult.NotConfirmed;
import dev.klamm.protocol.LeaderAndIsr;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Broker 1 leads replicas 1, 2 and 3. Broker N has broker epoch 100 + N. */
class LeadershipTest {
    private static final long LAG_MAX_MS = 10_000;
    private static final int LEADER_EPOCH = 7;
    private static final int PARTITION_EPOCH = 20;

    private Leadership leadership;
    private long nowMs = -5_000; // A monotonic clock may start anywhere.
    private long endOffset;
    private long highWatermark;
    private int minIsr = 1;
    private long lagMaxMs = LAG_MAX_MS;

    @Test
    void highWatermarkIsTheLeastEndOffsetInTheIsr() {
        leadWithIsr(1, 2, 3);
        append(5);
        fetch(2, 5);
        assertThat(highWatermark).isZero();

        fetch(3, 4);
        assertThat(highWatermark).isEqualTo(4);
    }

    @Test
    void silentFollowerHoldsBackTheCommitUntilItsRemovalIsStored() {
        leadWithIsr(1, 2, 3);
        append(5);
        fetch(2, 5);

        assertThat(pass(LAG_MAX_MS)).isNull();
        PendingIsrChange shrink = pass(1);
        assertThat(shrink).isEqualTo(new PendingIsrChange(LEADER_EPOCH, PARTITION_EPOCH, Map.of(1, 101L, 2, 102L)));
        assertThat(highWatermark).isZero();

        respond(shrink, new AlterPartitionResult.Stored(List.of(1, 2), PARTITION_EPOCH + 1));
        assertThat(highWatermark).isEqualTo(5);
    }

    @Test
    void followerOfAnIdlePartitionStartsToLagOnlyAtTheNextAppend() {
        leadWithIsr(1, 2);
        fetch(2, 0);
        assertThat(pass(10 * LAG_MAX_MS)).isNull();
        assertThat(leadership.isSettled(endOffset, nowMs)).isTrue();

        append(1);
        assertThat(leadership.isSettled(endOffset, nowMs)).isFalse();
        assertThat(pass(LAG_MAX_MS)).isNull();
        assertThat(pass(1).members()).containsOnlyKeys(1);
    }

    @Test
    void followerThatIsAlwaysOneFetchBehindStaysInSync() {
        leadWithIsr(1, 2);
        for (int round = 0; round < 30; round++) {
            long copied = endOffset;
            append(10);
            fetch(2, copied);
            assertThat(pass(1_000)).isNull();
        }
    }

    @Test
    void followerThatKeepsThePaceBehindABacklogStaysInSync() {
        leadWithIsr(1, 2);
        append(50);
        for (long offset = 0; nowMs < 5 * LAG_MAX_MS; offset += 10) {
            fetch(2, offset);
            append(10);
            nowMs += LAG_MAX_MS / 10;
            assertThat(leadership.onTick(endOffset, nowMs)).isNull();
        }
    }

    @Test
    void followerThatFetchesAndFallsEverFurtherBehindLeaves() {
        leadWithIsr(1, 2);
        PendingIsrChange shrink = null;
        for (long offset = 0; shrink == null && nowMs < 3 * LAG_MAX_MS; offset += 5) {
            append(10);
            fetch(2, offset);
            nowMs += LAG_MAX_MS / 10;
            shrink = leadership.onTick(endOffset, nowMs);
        }
        assertThat(shrink).isNotNull();
        assertThat(shrink.members()).containsOnlyKeys(1);
    }

    @Test
    void silentFollowerStopsSettingThePaceBeforeItLeavesTheIsr() {
        leadWithIsr(1, 2);
        fetch(2, 0);
        nowMs += 10 * LAG_MAX_MS;
        append(5);

        assertThat(leadership.replicatedOffset(endOffset, nowMs + Leadership.MIN_SILENCE_MS))
                .isZero();
        assertThat(leadership.replicatedOffset(endOffset, nowMs + Leadership.MIN_SILENCE_MS + 1))
                .isEqualTo(5);
    }

    /** A full fetch of 10 MiB takes over ten seconds at 1 MB/s. */
    @Test
    void followerSetsThePaceDuringAnyFetchThatLetsItStayInSync() {
        lagMaxMs = 30_000;
        leadWithIsr(1, 2);
        append(5);
        fetch(2, 0);

        assertThat(leadership.replicatedOffset(endOffset, nowMs + 15_000)).isZero();
        assertThat(leadership.replicatedOffset(endOffset, nowMs + 15_001)).isEqualTo(5);
    }

    @Test
    void joiningFollowerCountsFromTheMomentItIsProposed() {
        leadWithIsr(1);
        append(5);
        PendingIsrChange growth = fetch(2, 5);
        assertThat(growth.members()).isEqualTo(Map.of(1, 101L, 2, 102L));

        pass(1_000);
        append(5);
        assertThat(highWatermark).isEqualTo(5);
    }

    @Test
    void unansweredProposalIsRepeatedAndStillCounts() {
        leadWithIsr(1);
        PendingIsrChange growth = fetch(2, 0);
        append(5);
        respond(growth, NotConfirmed.UNKNOWN);
        assertThat(pass(Leadership.RETRY_MS)).isEqualTo(growth);

        respond(growth, NotConfirmed.OUTDATED);
        pass(1_000);
        assertThat(highWatermark).isZero();

        leadership.onStoredState(List.of(1), PARTITION_EPOCH + 1);
        pass(0);
        assertThat(highWatermark).isEqualTo(5);
    }

    @Test
    void refusedFollowerHoldsNothingBackAndMayTryAgainLater() {
        leadWithIsr(1);
        PendingIsrChange growth = fetch(2, 0);
        append(5);
        respond(growth, NotConfirmed.REFUSED);
        assertThat(highWatermark).isEqualTo(5);
        assertThat(fetch(2, 5)).isNull();

        pass(Leadership.REFUSAL_PAUSE_MS);
        assertThat(fetch(2, 5)).isEqualTo(growth);
    }

    @Test
    void followerJoinsOnlyOnceItHasReachedTheStartOfTheEpoch() {
        endOffset = 10;
        highWatermark = 6; // The last leader may have committed all ten.
        leadWithIsr(1, 2);

        assertThat(fetch(3, 9)).isNull();
        assertThat(fetch(3, 10).members()).containsOnlyKeys(1, 2, 3);
    }

    @Test
    void followerJoinsOnlyOnceItHasReachedTheHighWatermark() {
        leadWithIsr(1);
        append(5);

        assertThat(fetch(2, 4)).isNull();
        assertThat(fetch(2, 5)).isNotNull();
    }

    @Test
    void followerCanJoinALeaderThatNeverPauses() {
        leadWithIsr(1);
        PendingIsrChange growth = null;
        for (int round = 0; round < 4 && growth == null; round++) {
            long copied = endOffset;
            append(10);
            pass(1);
            growth = fetch(2, copied);
        }
        assertThat(growth).isNotNull();
    }

    @Test
    void highWatermarkStandsStillBelowTheMinimumIsr() {
        minIsr = 2;
        leadWithIsr(1);
        append(5);
        PendingIsrChange growth = fetch(2, 5);
        assertThat(highWatermark).isZero();

        respond(growth, new AlterPartitionResult.Stored(List.of(1, 2), PARTITION_EPOCH + 1));
        assertThat(highWatermark).isEqualTo(5);
    }

    @Test
    void resultOfAnOutdatedProposalChangesNothing() {
        leadWithIsr(1);
        PendingIsrChange growth = fetch(2, 0);
        leadership.onStoredState(List.of(1, 3), PARTITION_EPOCH + 2);

        respond(growth, new AlterPartitionResult.Stored(List.of(1, 2), PARTITION_EPOCH + 1));
        assertThat(leadership.isr()).containsExactly(1, 3);
    }

    private void leadWithIsr(Integer... isr) {
        var self = new BrokerIdentity(1, "cluster");
        self.onRegistered(101);
        var state = new LeaderAndIsr.Partition(
                0,
                1,
                1,
                LEADER_EPOCH,
                List.of(isr),
                PARTITION_EPOCH,
                List.of(1, 2, 3),
                List.of(),
                List.of(),
                false,
                (byte) 0,
                0,
                0);
        leadership = new Leadership(self, state, endOffset, lagMaxMs, nowMs);
    }

    private void append(int records) {
        leadership.onAppend(endOffset, nowMs);
        endOffset += records;
        commit();
    }

    private PendingIsrChange fetch(int brokerId, long offset) {
        FollowerProgress follower = leadership.follower(brokerId);
        follower.onFetch(100L + brokerId, offset, endOffset, nowMs);
        PendingIsrChange proposal = leadership.onFetch(follower, highWatermark, nowMs);
        commit();
        return proposal;
    }

    private PendingIsrChange pass(long elapsedMs) {
        nowMs += elapsedMs;
        PendingIsrChange proposal = leadership.onTick(endOffset, nowMs);
        commit();
        return proposal;
    }

    private void respond(PendingIsrChange proposal, AlterPartitionResult result) {
        leadership.onResult(proposal, result, nowMs);
        commit();
    }

    private void commit() {
        highWatermark = Math.max(highWatermark, leadership.committedOffset(endOffset, minIsr, nowMs));
    }
}
