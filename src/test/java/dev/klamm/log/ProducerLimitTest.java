package dev.klamm.log;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.klamm.log.dir.LogFixture;
import dev.klamm.log.producer.ActiveProducer;
import dev.klamm.log.producer.AppendOrigin;
import dev.klamm.log.producer.LeaderOffsets;
import dev.klamm.record.Batches;
import dev.klamm.record.TestBatch;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ProducerLimitTest {
    private static final long DAY_MS = 86_400_000;
    private static final long CHECK_MS = 600_000;

    private LogFixture fixture;

    @BeforeEach
    void open(@TempDir Path root) {
        fixture = new LogFixture(root, "retention.ms=-1");
        fixture.brokerSettings.put("max.producer.ids", "4");
        fixture.restart();
        fixture.maintain();
    }

    @AfterEach
    void close() {
        fixture.close();
    }

    @Test
    void onlyABatchThatAddsAProducerIsRefusedUntilOthersExpire() throws IOException {
        write(4);

        assertThatThrownBy(() -> fixture.log().requireRoomForProducer(from(9)))
                .isInstanceOf(PolicyViolationException.class);
        fixture.log().requireRoomForProducer(from(0));
        fixture.log().requireRoomForProducer(TestBatch.of("k=v").build());

        pass(DAY_MS);
        assertThat(used()).isZero();
        fixture.log().requireRoomForProducer(from(9));
    }

    @Test
    void replicationMarkersAndRecoveryPassTheLimit() throws IOException {
        replicate(10, fixture.nowMs, new LeaderOffsets(0, 0));
        fixture.end(99, 0, false);
        assertThat(used()).isEqualTo(11);

        fixture.continueIn(fixture.copy());

        assertThat(used()).isEqualTo(11);
    }

    @Test
    void aTruncationStopsCountingTheProducersThatItRemoves() throws IOException {
        write(4);

        fixture.await(fixture.log().truncateTo(1));
        assertThat(used()).isOne();
        fixture.append(from(7), AppendOrigin.CLIENT);
        assertThat(used()).isEqualTo(2);
        fixture.await(fixture.log().restartAt(10));
        assertThat(used()).isZero();
    }

    @Test
    void aCrashDoesNotBringBackManyExpiredProducers() throws IOException {
        write(100);
        pass(DAY_MS);
        fixture.maintain();
        fixture.store().checkpoint();

        fixture.continueIn(fixture.copy());

        assertThat(used()).isZero();
    }

    @Test
    void copyingAnOldLogKeepsOnlyTheProducersThatTheLeaderRemembers() throws IOException {
        replicate(20, fixture.nowMs, new LeaderOffsets(20, 18));

        assertThat(fixture.log().endOffset()).isEqualTo(20);
        assertThat(fixture.log().activeProducers())
                .extracting(ActiveProducer::id)
                .containsExactlyInAnyOrder(18L, 19L);
        assertThat(used()).isEqualTo(2);
    }

    @Test
    void aCrashDoesNotBringBackManyProducersThatAFollowerExpiredAtOnce() throws IOException {
        replicate(100, fixture.nowMs, new LeaderOffsets(100, 100));
        fixture.maintain();
        fixture.maintain();
        fixture.store().checkpoint();

        fixture.continueIn(fixture.copy());

        assertThat(fixture.log().endOffset()).isEqualTo(100);
        assertThat(used()).isZero();
    }

    @Test
    void aRetryOfOldRecordsIsRecognizedAfterAFailoverFarPastTheLimit() throws IOException {
        replicate(20, fixture.nowMs - DAY_MS, new LeaderOffsets(20, 0));
        pass(CHECK_MS);

        for (int id = 0; id < 20; id++) {
            assertThat(fixture.append(from(id), AppendOrigin.CLIENT).lastOffset())
                    .isEqualTo(id);
        }
        assertThat(fixture.log().endOffset()).isEqualTo(20);
    }

    @Test
    void withAKafkaLeaderOldRecordsExpireTheirProducerOnlyIfCommittedAndNearTheLimit() throws IOException {
        replicate(20, fixture.nowMs - DAY_MS, new LeaderOffsets(18, LeaderOffsets.UNKNOWN));

        assertThat(fixture.log().activeProducers())
                .extracting(ActiveProducer::id)
                .containsExactlyInAnyOrder(0L, 1L, 2L, 3L, 18L, 19L);
    }

    @Test
    void aReplicatedMarkerExpiresItsProducerOnlyIfItIsOld() throws IOException {
        for (int id = 0; id < 2; id++) {
            fixture.nowMs = TestBatch.T0 + DAY_MS - 1 + id;
            ByteBuffer marker = TestBatch.marker(id, 0, true, 0);
            Batches.assignOffsetAndEpoch(marker, id, 0);
            fixture.replicate(marker);
        }

        assertThat(fixture.log().activeProducers())
                .extracting(ActiveProducer::id)
                .containsExactly(0L);
    }

    @Test
    void theFirstRetriableOffsetFollowsTheBrokersClockThroughARestartAndATruncation() throws IOException {
        write(2);
        pass(DAY_MS - CHECK_MS);
        assertThat(fixture.log().firstRetriableOffset()).isZero();
        fixture.append(TestBatch.of().at(1).and("k=v").from(0, 0, 1));
        pass(CHECK_MS);
        assertThat(fixture.log().firstRetriableOffset()).isEqualTo(2);

        fixture.await(fixture.log().truncateTo(1));
        assertThat(fixture.log().firstRetriableOffset()).isOne();
        fixture.restart();
        assertThat(fixture.log().firstRetriableOffset()).isZero();
    }

    private void write(int producers) throws IOException {
        for (int id = 0; id < producers; id++) {
            fixture.append(from(id), AppendOrigin.CLIENT);
        }
    }

    private void replicate(int producers, long timestampMs, LeaderOffsets leader) throws IOException {
        for (int id = 0; id < producers; id++) {
            ByteBuffer batch =
                    TestBatch.of().at(timestampMs).and("k=v").from(id, 0, 0).build();
            Batches.assignOffsetAndEpoch(batch, id, 0);
            fixture.replicate(batch, leader);
        }
    }

    private void pass(long ms) {
        fixture.nowMs += ms;
        fixture.maintain();
    }

    private long used() {
        return fixture.store().producerIds().used();
    }

    private static ByteBuffer from(long producerId) {
        return TestBatch.of("k=v").from(producerId, 0, 0).build();
    }
}
