package dev.klamm.monitor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.klamm.config.BrokerConfig;
import dev.klamm.config.TopicConfig;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

class DiskForecastTest {
    private static final long STEP_MS = 5000;
    private static final long MB = 1_000_000;
    private static final long CHECK_MS = 300_000;
    private static final TopicPartition ORDERS = new TopicPartition("orders", 0);

    private final DiskForecast disk = new DiskForecast(CHECK_MS);
    private TopicConfig config = configOf(Map.of());
    private long nowMs;
    private long roomBytes;
    private long logBytes;
    private boolean catchingUp;
    private int timesListed;

    @Test
    void aRunawayProducerIsSeenInHalfAMinute() {
        roomBytes = 3000 * MB;

        steps(5, 50 * MB, 0);
        assertThat(disk.forecast()).isNull();
        steps(1, 50 * MB, 0);

        assertThat(disk.forecast().fullInMs()).isCloseTo(270_000, within(1000L));
        assertThat(disk.forecast().byTopics()).isTrue();
        assertThat(disk.bytesPerSecondOf(ORDERS)).isEqualTo(10 * MB);
    }

    @Test
    void aSlowGrowthIsProjectedOnlyOnceItHasLasted() {
        roomBytes = 36_000 * MB;

        steps(120, 5 * MB, 0);
        assertThat(disk.forecast()).isNull();
        assertThat(timesListed).isZero();
        steps(240, 5 * MB, 0);

        assertThat(disk.forecast().fullInMs()).isCloseTo(34_200_000, within(1000L));
    }

    @Test
    void aLogThatRetentionHoldsIsNeverForecastToFillTheDisk() {
        config = configOf(Map.of("retention.bytes", Long.toString(20_000 * MB)));
        logBytes = 20_000 * MB;
        roomBytes = 20_000 * MB;

        for (int step = 1; step <= 1000; step++) {
            steps(1, 200 * MB, 0);
            if (step * STEP_MS % CHECK_MS == 0) {
                roomBytes += logBytes - 20_000 * MB;
                logBytes = 20_000 * MB;
            }
            assertThat(disk.forecast()).as("after %d steps", step).isNull();
        }
    }

    @Test
    void oneLargeFileIsNoTrend() {
        roomBytes = 3000 * MB;
        steps(10, 0, 0);

        steps(1, 0, 2000 * MB);

        for (int step = 0; step < 10; step++) {
            assertThat(disk.forecast()).isNull();
            steps(1, 0, 0);
        }
    }

    @Test
    void anotherProgramIsBlamedUntilItStops() {
        roomBytes = 3000 * MB;

        steps(10, MB, 50 * MB);
        assertThat(disk.forecast().byTopics()).isFalse();

        steps(2, MB, 0);
        assertThat(disk.forecast()).isNull();
    }

    @Test
    void aForecastEndsWithTheWrites() {
        roomBytes = 3000 * MB;
        steps(20, 50 * MB, 0);

        steps(4, 0, 0);

        assertThat(disk.forecast()).isNull();
    }

    @Test
    void aReplicaThatCatchesUpMakesNoTrendButItsLaterWritesDo() {
        roomBytes = 10_000 * MB;

        for (int step = 0; step < 120; step++) {
            catchingUp = step < 103;
            steps(1, step <= 103 ? 50 * MB : MB, 0);
            assertThat(disk.forecast()).as("after %d steps", step).isNull();
        }

        steps(15, 50 * MB, 0);
        assertThat(disk.forecast()).isNotNull();
    }

    private void steps(int count, long writtenBytes, long foreignBytes) {
        for (int step = 0; step < count; step++) {
            nowMs += STEP_MS;
            logBytes += writtenBytes;
            roomBytes -= writtenBytes + foreignBytes;
            disk.add(nowMs, roomBytes, () -> {
                timesListed++;
                return List.of(new DiskForecast.LogSize(ORDERS, logBytes, config, catchingUp));
            });
        }
    }

    private static TopicConfig configOf(Map<String, String> overrides) {
        return TopicConfig.of(BrokerConfig.of(Map.of()), overrides);
    }
}
