package dev.klamm.log;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.klamm.log.dir.LogFixture;
import dev.klamm.log.files.EpochEnd;
import dev.klamm.log.io.LogSlice;
import dev.klamm.log.producer.ActiveProducer;
import dev.klamm.log.producer.AppendOrigin;
import dev.klamm.log.producer.LeaderOffsets;
import dev.klamm.log.segment.AbortedTransaction;
import dev.klamm.record.Batches;
import dev.klamm.record.DecodedRecord;
import dev.klamm.record.TestBatch;
import io.vertx.core.Future;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.kafka.common.errors.InvalidProducerEpochException;
import org.apache.kafka.common.errors.OffsetOutOfRangeException;
import org.apache.kafka.common.errors.OutOfOrderSequenceException;
import org.junit.jupiter.api.Test;

/**
 * What the simulation relies on in a {@link Log}. It runs against the log in files and against the simulation's own, so
 * that the simulation cannot pass thanks to a difference. Each batch holds one record, as all simulated ones do.
 */
public abstract class LogContract {
    private static final long NOW_MS = TestBatch.T0;
    private static final long PRODUCER = 7;
    private static final long OTHER_PRODUCER = 8;
    private static final int ALL_BYTES = 1 << 20;

    /** Empty at first. */
    protected abstract Log log();

    /** Runs disk tasks until the future is complete. Throws its failure. */
    protected abstract <T> T await(Future<T> future);

    /** Stops the broker with nothing lost, and starts it again. */
    protected abstract void restart();

    @Test
    void aLeaderAssignsOffsetsAndItsEpochInPlace() throws IOException {
        ByteBuffer second = record("b");

        assertThat(append(record("a"), 3)).isEqualTo(new AppendResult(0, 0, -1));
        assertThat(append(second, 4)).isEqualTo(new AppendResult(1, 1, -1));

        assertThat(Batches.baseOffset(second)).isEqualTo(1);
        assertThat(Batches.leaderEpoch(second)).isEqualTo(4);
        assertThat(read(1, 2, ALL_BYTES)).isEqualTo(second);
        assertThat(log().startOffset()).isZero();
        assertThat(log().endOffset()).isEqualTo(2);
        assertThat(log().sizeBytes()).isEqualTo(2L * second.remaining());
    }

    @Test
    void aFollowerKeepsTheLeadersOffsetsAndRefusesAnOverlap() throws IOException {
        replicate(record("a"), 0, 2);
        replicate(record("b"), 1, 5);

        assertThatThrownBy(() -> replicate(record("c"), 1, 5)).isInstanceOf(IllegalArgumentException.class);

        assertThat(records()).containsExactly("0:a=v", "1:b=v");
        assertThat(log().endOf(2)).isEqualTo(new EpochEnd(2, 1));
        assertThat(log().lastBatchEpoch()).isEqualTo(5);
    }

    @Test
    void aReadKeepsToItsLimitsButGivesAtLeastOneBatch() throws IOException {
        appendInEpochs(0, 0, 0);
        int batchBytes = record("a").remaining();

        assertThat(offsetsIn(read(0, 2, ALL_BYTES))).containsExactly(0L, 1L);
        assertThat(offsetsIn(read(1, Long.MAX_VALUE, ALL_BYTES))).containsExactly(1L, 2L);
        assertThat(offsetsIn(read(0, 3, 1))).containsExactly(0L);
        assertThat(offsetsIn(read(0, 3, 2 * batchBytes))).containsExactly(0L, 1L);
        assertThat(read(0, 3, 3 * batchBytes - 1).remaining()).isBetween(2 * batchBytes, 3 * batchBytes - 1);
    }

    @Test
    void aReadFindsNothingAtItsLimitAndFailsOutsideTheLog() throws IOException {
        appendInEpochs(0, 0);

        assertThat(await(log().read(1, 1, ALL_BYTES))).isNull();
        assertThat(await(log().read(2, Long.MAX_VALUE, ALL_BYTES))).isNull();
        assertThatThrownBy(() -> read(3, Long.MAX_VALUE, ALL_BYTES)).isInstanceOf(OffsetOutOfRangeException.class);
        assertThatThrownBy(() -> read(-1, Long.MAX_VALUE, ALL_BYTES)).isInstanceOf(OffsetOutOfRangeException.class);
    }

    @Test
    void onlyAFinishedFlushRaisesTheFlushedOffset() throws IOException {
        appendInEpochs(0, 0);
        Future<Void> flush = log().flush();
        assertThat(log().flushedOffset()).isZero();

        await(flush);
        appendInEpochs(0);

        assertThat(log().flushedOffset()).isEqualTo(2);
    }

    @Test
    void theHighWatermarkStaysWithinTheLogAndMayFall() throws IOException {
        appendInEpochs(0, 0);

        log().setHighWatermark(5);
        assertThat(log().highWatermark()).isEqualTo(2);
        log().setHighWatermark(1);
        assertThat(log().highWatermark()).isEqualTo(1);
        log().setHighWatermark(-1);
        assertThat(log().highWatermark()).isZero();
    }

    @Test
    void anEpochEndsWhereTheNextKnownOneBegins() throws IOException {
        assertThat(log().endOf(0)).isEqualTo(EpochEnd.UNKNOWN);
        appendInEpochs(2, 2, 5);

        assertThat(log().endOf(EpochEnd.NO_EPOCH)).isEqualTo(EpochEnd.UNKNOWN);
        assertThat(log().endOf(1)).isEqualTo(new EpochEnd(1, 0));
        assertThat(log().endOf(2)).isEqualTo(new EpochEnd(2, 2));
        assertThat(log().endOf(4)).isEqualTo(new EpochEnd(2, 2));
        assertThat(log().endOf(5)).isEqualTo(new EpochEnd(5, 3));
        assertThat(log().endOf(6)).isEqualTo(EpochEnd.UNKNOWN);
    }

    @Test
    void onlyOffsetsUpToTheEndHaveAnEpoch() throws IOException {
        appendInEpochs(2, 5);

        assertThat(List.of(-1, 0, 1, 2, 3))
                .map(offset -> log().epochAt(offset))
                .containsExactly(EpochEnd.NO_EPOCH, 2, 5, 5, EpochEnd.NO_EPOCH);
    }

    @Test
    void anEpochThatWasBegunAndNeverWrittenIsReplaced() throws IOException {
        assertThat(log().lastBatchEpoch()).isEqualTo(EpochEnd.NO_EPOCH);
        appendInEpochs(1);

        log().beginEpoch(3);
        assertThat(log().endOf(3)).isEqualTo(new EpochEnd(3, 1));
        assertThat(log().epochAt(1)).isEqualTo(3);
        assertThat(log().lastBatchEpoch()).isEqualTo(1);

        log().beginEpoch(4);
        assertThat(log().endOf(3)).isEqualTo(new EpochEnd(1, 1));

        replicate(record("a"), 1, 2);
        assertThat(log().endOf(2)).isEqualTo(new EpochEnd(2, 2));
        assertThat(log().endOf(4)).isEqualTo(EpochEnd.UNKNOWN);
    }

    @Test
    void aTruncationLowersOffsetsAndDropsEpochs() throws IOException {
        appendInEpochs(1, 1, 2, 3);
        log().setHighWatermark(4);
        await(log().flush());

        await(log().truncateTo(2));

        assertThat(log().endOffset()).isEqualTo(2);
        assertThat(log().highWatermark()).isEqualTo(2);
        assertThat(log().lastBatchEpoch()).isEqualTo(1);
        assertThat(log().endOf(2)).isEqualTo(EpochEnd.UNKNOWN);
        append(record("b"), 4);
        assertThat(records()).containsExactly("0:a=v", "1:a=v", "2:b=v");
        assertThat(log().flushedOffset()).isEqualTo(2);
    }

    @Test
    void aTruncationPastTheEndDropsOnlyAnEpochWithNoRecords() throws IOException {
        appendInEpochs(1);
        log().beginEpoch(2);

        await(log().truncateTo(9));

        assertThat(log().endOffset()).isEqualTo(1);
        assertThat(log().endOf(2)).isEqualTo(EpochEnd.UNKNOWN);
    }

    @Test
    void duringATruncationReadsWaitAndTheHighWatermarkStays() throws IOException {
        appendInEpochs(1, 1, 1);

        Future<Void> truncation = log().truncateTo(1);
        log().setHighWatermark(3);
        Future<LogSlice> read = log().read(0, Long.MAX_VALUE, ALL_BYTES);
        await(truncation);

        assertThat(offsetsIn(LogFixture.take(await(read)))).containsExactly(0L);
        assertThat(log().highWatermark()).isZero();
    }

    @Test
    void settingRecordsAsideLeavesThemInTheLog() throws IOException {
        appendInEpochs(1, 1);

        await(log().setAsideFrom(1));

        assertThat(records()).containsExactly("0:a=v", "1:a=v");
    }

    @Test
    void aRetryGetsItsFirstOffsetAndAGapOrAnOldEpochIsRefused() throws IOException {
        append(idempotent(1, 0), 0);
        append(idempotent(1, 1), 0);

        assertThat(append(idempotent(1, 0), 0)).isEqualTo(new AppendResult(0, 0, -1));
        assertThatThrownBy(() -> append(idempotent(1, 3), 0)).isInstanceOf(OutOfOrderSequenceException.class);
        assertThatThrownBy(() -> append(idempotent(0, 2), 0)).isInstanceOf(InvalidProducerEpochException.class);

        assertThat(log().endOffset()).isEqualTo(2);
        assertThat(log().firstRetriableOffset()).isZero();
        assertThat(log().knowsProducer(OTHER_PRODUCER)).isFalse();
        assertThat(log().activeProducers())
                .extracting(ActiveProducer::id, ActiveProducer::epoch, ActiveProducer::lastSequence)
                .containsExactly(tuple(PRODUCER, (short) 1, 1));
    }

    @Test
    void aFollowerTracksSequencesAndATruncationRollsThemBack() throws IOException {
        replicate(idempotent(0, 0), 0, 0);
        replicate(idempotent(0, 1), 1, 0);
        assertThat(append(idempotent(0, 1), 1).baseOffset()).isEqualTo(1);
        assertThat(log().endOffset()).isEqualTo(2);

        await(log().truncateTo(1));
        assertThatThrownBy(() -> append(idempotent(0, 2), 1)).isInstanceOf(OutOfOrderSequenceException.class);

        await(log().truncateTo(0));
        assertThat(log().knowsProducer(PRODUCER)).isFalse();
    }

    @Test
    void aTransactionHoldsTheStableOffsetUntilItsMarkerIsCommitted() throws IOException {
        appendInEpochs(0);
        append(transactional(PRODUCER), 0);
        assertThat(log().hasOpenTransaction(PRODUCER, (short) 0)).isTrue();
        assertThat(log().hasOpenTransaction(PRODUCER, (short) 1)).isFalse();

        end(PRODUCER, true);
        log().setHighWatermark(2);
        assertThat(log().hasOpenTransaction(PRODUCER, (short) 0)).isFalse();
        assertThat(log().lastStableOffset()).isEqualTo(1);

        log().setHighWatermark(3);
        log().setHighWatermark(2);
        assertThat(log().lastStableOffset())
                .as("a decided transaction stays so")
                .isEqualTo(2);
    }

    @Test
    void aCommittedReadListsTheAbortedTransactionsByFirstOffset() throws IOException {
        append(transactional(PRODUCER), 0);
        append(transactional(OTHER_PRODUCER), 0);
        end(OTHER_PRODUCER, false);
        end(PRODUCER, false);
        log().setHighWatermark(4);

        assertThat(abortedFrom(0))
                .containsExactly(
                        new AbortedTransaction(PRODUCER, 0, 3, 4), new AbortedTransaction(OTHER_PRODUCER, 1, 2, 0));
        assertThat(abortedFrom(3)).containsExactly(new AbortedTransaction(PRODUCER, 0, 3, 4));
    }

    @Test
    void truncatingAMarkerOpensItsTransactionAgain() throws IOException {
        append(transactional(PRODUCER), 0);
        end(PRODUCER, false);

        await(log().truncateTo(1));
        assertThat(log().hasOpenTransaction(PRODUCER, (short) 0)).isTrue();

        end(PRODUCER, true);
        log().setHighWatermark(2);
        assertThat(abortedFrom(0)).isEmpty();
    }

    @Test
    void aRestartKeepsRecordsEpochsProducersAndTheCheckpointedHighWatermark() throws IOException {
        append(idempotent(0, 0), 1);
        append(transactional(OTHER_PRODUCER), 2);
        log().beginEpoch(3);
        log().setHighWatermark(2);
        await(log().maintain(NOW_MS));

        restart();

        assertThat(offsetsIn(read(0, 2, ALL_BYTES))).containsExactly(0L, 1L);
        assertThat(log().highWatermark()).isEqualTo(2);
        assertThat(log().lastStableOffset()).isEqualTo(1);
        assertThat(log().endOf(1)).isEqualTo(new EpochEnd(1, 1));
        assertThat(log().endOf(3)).isEqualTo(EpochEnd.UNKNOWN);
        assertThat(append(idempotent(0, 0), 4).baseOffset()).isZero();
    }

    private static ByteBuffer record(String key) {
        return TestBatch.of(key + "=v").build();
    }

    private static ByteBuffer idempotent(int producerEpoch, int sequence) {
        return TestBatch.of("a=v").from(PRODUCER, producerEpoch, sequence).build();
    }

    private static ByteBuffer transactional(long producerId) {
        return TestBatch.of("a=v").from(producerId, 0, 0).transactional().build();
    }

    private void appendInEpochs(int... leaderEpochs) throws IOException {
        for (int leaderEpoch : leaderEpochs) {
            append(record("a"), leaderEpoch);
        }
    }

    private void end(long producerId, boolean commits) throws IOException {
        append(TestBatch.marker(producerId, 0, commits, 0), AppendOrigin.COORDINATOR, 0);
    }

    private AppendResult append(ByteBuffer batch, int leaderEpoch) throws IOException {
        return append(batch, AppendOrigin.CLIENT, leaderEpoch);
    }

    private AppendResult append(ByteBuffer batch, AppendOrigin origin, int leaderEpoch) throws IOException {
        makeRoomFor(batch);
        AppendResult appended = log().appendAsLeader(batch, origin, leaderEpoch, NOW_MS);
        log().writeStaged();
        return appended;
    }

    private void replicate(ByteBuffer batch, long offset, int leaderEpoch) throws IOException {
        Batches.assignOffsetAndEpoch(batch, offset, leaderEpoch);
        makeRoomFor(batch);
        log().appendAsFollower(batch, new LeaderOffsets(0, 0), NOW_MS);
        log().writeStaged();
    }

    private void makeRoomFor(ByteBuffer batch) {
        if (!log().hasRoomFor(batch, NOW_MS)) {
            await(log().makeRoomFor(batch, NOW_MS));
        }
    }

    private ByteBuffer read(long offset, long limitOffset, int maxBytes) throws IOException {
        return LogFixture.take(await(log().read(offset, limitOffset, maxBytes)));
    }

    private List<String> records() throws IOException {
        return DecodedRecord.brief(DecodedRecord.batchesIn(read(0, Long.MAX_VALUE, ALL_BYTES)).stream()
                .flatMap(batch -> DecodedRecord.in(batch).stream())
                .toList());
    }

    private List<AbortedTransaction> abortedFrom(long offset) {
        CommittedSlice read = await(log().readCommitted(offset, log().lastStableOffset(), ALL_BYTES));
        read.slice().release();
        return read.aborted();
    }

    private static List<Long> offsetsIn(ByteBuffer batches) {
        return DecodedRecord.batchesIn(batches).stream()
                .map(batch -> batch.baseOffset())
                .toList();
    }
}
