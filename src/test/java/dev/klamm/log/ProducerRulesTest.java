package dev.klamm.log;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.klamm.log.dir.LogFixture;
import dev.klamm.log.producer.ActiveProducer;
import dev.klamm.log.producer.AppendOrigin;
import dev.klamm.log.segment.AbortedTransaction;
import dev.klamm.record.TestBatch;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import org.apache.kafka.common.errors.InvalidProducerEpochException;
import org.apache.kafka.common.errors.InvalidTxnStateException;
import org.apache.kafka.common.errors.OutOfOrderSequenceException;
import org.apache.kafka.common.errors.TransactionCoordinatorFencedException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ProducerRulesTest {
    private LogFixture fixture;

    @BeforeEach
    void open(@TempDir Path root) {
        fixture = new LogFixture(root);
    }

    @AfterEach
    void close() {
        fixture.close();
    }

    @Test
    void eachOfTheLastFiveBatchesCanBeRetriedAlsoAfterARestart() throws IOException {
        for (int sequence = 0; sequence < 12; sequence += 2) {
            fixture.append(TestBatch.of("a=1", "b=2").from(7, 0, sequence));
        }
        Path crash = fixture.copy();

        for (Runnable restart : new Runnable[] {() -> {}, fixture::restart, () -> fixture.continueIn(crash)}) {
            restart.run();
            for (int sequence = 2; sequence < 12; sequence += 2) {
                assertThat(fixture.append(TestBatch.of("a=1", "b=2").from(7, 0, sequence)))
                        .isEqualTo(new AppendResult(sequence, sequence + 1, -1));
            }
            assertRefused(TestBatch.of("a=1", "b=2").from(7, 0, 0), OutOfOrderSequenceException.class);
            assertThat(fixture.log().endOffset()).isEqualTo(12);
        }
    }

    @Test
    void aGapAnOldEpochAndANewEpochThatDoesNotStartAtZeroAreRefused() throws IOException {
        fixture.append(TestBatch.of("k=v").from(7, 3, 0));

        assertRefused(TestBatch.of("k=v").from(7, 3, 2), OutOfOrderSequenceException.class);
        assertRefused(TestBatch.of("k=v").from(7, 2, 1), InvalidProducerEpochException.class);
        assertRefused(TestBatch.of("k=v").from(7, 4, 1), OutOfOrderSequenceException.class);
        assertThat(fixture.append(TestBatch.of("k=v").from(7, 4, 0)).baseOffset())
                .isEqualTo(1);
    }

    @Test
    void sequencesGoOnAtZeroAfterTheGreatestInt() throws IOException {
        fixture.append(TestBatch.of("a=1", "b=2").from(7, 0, Integer.MAX_VALUE));

        assertThat(fixture.append(TestBatch.of("k=v").from(7, 0, 1)).baseOffset())
                .isEqualTo(2);
    }

    @Test
    void aTransactionIsDecidedOnceItsMarkerIsCommitted() throws IOException {
        fixture.append(TestBatch.of("k=plain"));
        fixture.append(inTransaction(7, 0, 0));
        fixture.append(inTransaction(8, 0, 0));
        fixture.commit();
        fixture.end(7, 0, true);
        assertThat(fixture.log().hasOpenTransaction(7, (short) 0)).isFalse();
        assertThat(fixture.log().lastStableOffset()).isEqualTo(1);

        fixture.commit();
        assertThat(fixture.log().lastStableOffset()).isEqualTo(2);

        fixture.restart();
        assertThat(fixture.log().lastStableOffset()).isEqualTo(2);
        assertThat(fixture.log().activeProducers())
                .containsExactlyInAnyOrder(
                        new ActiveProducer(7, (short) 0, 0, fixture.nowMs, 0, -1),
                        new ActiveProducer(8, (short) 0, 0, fixture.nowMs, -1, 2));
    }

    @Test
    void aTruncatedMarkerLeavesItsTransactionOpenAndNotAborted() throws IOException {
        fixture.append(inTransaction(7, 0, 0));
        fixture.end(7, 0, false);
        fixture.await(fixture.log().flush());

        fixture.await(fixture.log().truncateTo(1));
        assertThat(fixture.log().hasOpenTransaction(7, (short) 0)).isTrue();
        fixture.end(7, 0, true);
        fixture.commit();
        fixture.restart();

        assertThat(fixture.committed()).containsExactly("0:k=v");
    }

    @Test
    void aReadListsTheAbortedTransactionsThatOverlapItByFirstOffset() throws IOException {
        fixture.append(inTransaction(7, 0, 0));
        fixture.append(inTransaction(8, 0, 0));
        fixture.end(8, 0, false);
        fixture.end(7, 0, false);
        fixture.append(inTransaction(7, 0, 1));
        fixture.end(7, 0, false);
        fixture.commit();
        fixture.restart();
        var outer = new AbortedTransaction(7, 0, 3, 4);
        var inner = new AbortedTransaction(8, 1, 2, 0);
        var last = new AbortedTransaction(7, 4, 5, 6);

        assertAborted(0, 1 << 20, outer, inner, last);
        assertAborted(0, 1, outer);
        assertAborted(3, 1, outer);
        assertAborted(4, 1 << 20, last);
    }

    @Test
    void aMarkerOfAnOlderCoordinatorOrProducerEpochIsRefused() throws IOException {
        fixture.append(TestBatch.marker(7, 3, true, 5), AppendOrigin.COORDINATOR);
        fixture.restart();

        assertRefused(
                TestBatch.marker(7, 3, true, 4), AppendOrigin.COORDINATOR, TransactionCoordinatorFencedException.class);
        assertRefused(TestBatch.marker(7, 2, true, 5), AppendOrigin.COORDINATOR, InvalidProducerEpochException.class);
    }

    @Test
    void aBatchOutsideTheProducersOpenTransactionIsRefused() throws IOException {
        fixture.append(inTransaction(7, 0, 0));

        assertRefused(TestBatch.of("k=v").from(7, 0, 1), InvalidTxnStateException.class);
    }

    @Test
    void withAnEpochForEachTransactionALateMarkerOrBatchCannotReachTheNextOne() throws IOException {
        assertRefused(inTransaction(7, 0, 1).build(), AppendOrigin.CLIENT_V2, OutOfOrderSequenceException.class);
        fixture.append(inTransaction(7, 0, 0).build(), AppendOrigin.CLIENT_V2);
        fixture.append(TestBatch.marker(7, 1, true, 0), AppendOrigin.COORDINATOR_V2);
        fixture.append(TestBatch.marker(7, 1, true, 0), AppendOrigin.COORDINATOR_V2);
        assertRefused(inTransaction(7, 0, 1).build(), AppendOrigin.CLIENT_V2, InvalidProducerEpochException.class);

        fixture.append(inTransaction(7, 1, 0).build(), AppendOrigin.CLIENT_V2);

        assertRefused(
                TestBatch.marker(7, 1, true, 0), AppendOrigin.COORDINATOR_V2, InvalidProducerEpochException.class);
        assertThat(fixture.log().hasOpenTransaction(7, (short) 1)).isTrue();
    }

    @Test
    void aCoordinatorsBatchesAreNeverTakenForRetries() throws IOException {
        fixture.append(inTransaction(7, 0, 0).build(), AppendOrigin.COORDINATOR);

        assertThat(fixture.append(inTransaction(7, 0, 0).build(), AppendOrigin.COORDINATOR)
                        .baseOffset())
                .isEqualTo(1);
    }

    private static TestBatch inTransaction(long id, int epoch, int sequence) {
        return TestBatch.of("k=v").from(id, epoch, sequence).transactional();
    }

    private void assertAborted(long offset, int maxBytes, AbortedTransaction... expected) {
        CommittedSlice read =
                fixture.await(fixture.log().readCommitted(offset, fixture.log().lastStableOffset(), maxBytes));
        read.slice().release();
        assertThat(read.aborted()).containsExactly(expected);
    }

    private void assertRefused(TestBatch batch, Class<? extends Exception> refusal) {
        assertRefused(batch.build(), AppendOrigin.CLIENT, refusal);
    }

    private void assertRefused(ByteBuffer batch, AppendOrigin origin, Class<? extends Exception> refusal) {
        long endOffset = fixture.log().endOffset();
        assertThatThrownBy(() -> fixture.append(batch, origin)).isExactlyInstanceOf(refusal);
        assertThat(fixture.log().endOffset()).isEqualTo(endOffset);
    }
}
