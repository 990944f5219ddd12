package dev.klamm.log;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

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

    private LogRig rig;

    @BeforeEach
    void open(@TempDir Path root) {
        rig = new LogRig(root, "retention.ms=-1");
        rig.brokerSettings.put("max.producer.ids", "4");
        rig.restart();
        rig.maintain();
    }

    @AfterEach
    void close() {
        rig.close();
    }

    @Test
    void onlyABatchThatAddsAProducerIsRefusedUntilOthersExpire() throws IOException {
        write(4);

        assertThatThrownBy(() -> rig.log().requireRoomForProducer(from(9)))
                .isInstanceOf(PolicyViolationException.class);
        rig.log().requireRoomForProducer(from(0));
        rig.log().requireRoomForProducer(TestBatch.of("k=v").build());

        pass(DAY_MS);
        assertThat(used()).isZero();
        rig.log().requireRoomForProducer(from(9));
    }

    @Test
    void replicationMarkersAndRecoveryPassTheLimit() throws IOException {
        replicate(10, rig.nowMs);
        rig.end(99, 0, false);
        assertThat(used()).isEqualTo(11);

        rig.continueIn(rig.copy());

        assertThat(used()).isEqualTo(11);
    }

    @Test
    void aTruncationGivesBackTheRoomOfWhatItCuts() throws IOException {
        write(4);

        rig.await(rig.log().truncateTo(1));
        assertThat(used()).isOne();
        rig.append(from(7), Origin.CLIENT);
        assertThat(used()).isEqualTo(2);
        rig.await(rig.log().restartAt(10));
        assertThat(used()).isZero();
    }

    @Test
    void aCrashDoesNotBringBackManyExpiredProducers() throws IOException {
        write(100);
        pass(DAY_MS);
        rig.maintain();
        rig.store().checkpoint();

        rig.continueIn(rig.copy());

        assertThat(used()).isZero();
    }

    @Test
    void copyingAnOldLogNeitherFillsTheHeapNorKeepsNewProducersOutForLong() throws IOException {
        replicate(20, rig.nowMs - DAY_MS);
        assertThat(rig.log().endOffset()).isEqualTo(20);
        assertThat(used()).isEqualTo(5);

        pass(CHECK_MS);

        assertThat(used()).isZero();
    }

    @Test
    void oldRecordTimesExpireNobodyWhileThereIsRoomOrOnTheLeader() throws IOException {
        replicate(2, rig.nowMs - DAY_MS);
        pass(CHECK_MS);
        assertThat(used()).isEqualTo(2);

        rig.append(TestBatch.of().at(rig.nowMs - DAY_MS).and("k=v").from(8, 0, 0));
        rig.append(TestBatch.of().at(rig.nowMs - DAY_MS).and("k=v").from(9, 0, 0));
        pass(CHECK_MS);
        assertThat(rig.log().activeProducers()).extracting(ActiveProducer::id).containsExactlyInAnyOrder(8L, 9L);
    }

    private void write(int producers) throws IOException {
        for (int id = 0; id < producers; id++) {
            rig.append(from(id), Origin.CLIENT);
        }
    }

    private void replicate(int producers, long timestampMs) throws IOException {
        for (int id = 0; id < producers; id++) {
            ByteBuffer batch =
                    TestBatch.of().at(timestampMs).and("k=v").from(id, 0, 0).build();
            Batches.place(batch, id, 0);
            rig.replicate(batch);
        }
    }

    private void pass(long ms) {
        rig.nowMs += ms;
        rig.maintain();
    }

    private long used() {
        return rig.store().producerIds().used();
    }

    private static ByteBuffer from(long producerId) {
        return TestBatch.of("k=v").from(producerId, 0, 0).build();
    }
}
