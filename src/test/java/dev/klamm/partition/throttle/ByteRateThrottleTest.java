package dev.klamm.partition.throttle;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ByteRateThrottleTest {
    private long bytesPerSecond = 1000;
    private final ByteRateThrottle throttle = new ByteRateThrottle(() -> bytesPerSecond);

    @ParameterizedTest
    @ValueSource(ints = {10, 500, 1000})
    void theRateIsMetHoweverSeldomTheFlowAsks(int everyMs) {
        long sentBytes = 0;
        for (long nowMs = 0; nowMs <= 100_000; nowMs += everyMs) {
            while (throttle.waitMs(nowMs) == 0) {
                throttle.charge(300, nowMs);
                sentBytes += 300;
            }
        }
        assertThat(sentBytes).isBetween(100_000L, 100_301L);
    }

    @Test
    void aLongIdleTimeSavesOnlyOneSecondsAllowance() {
        throttle.waitMs(0);
        throttle.charge(3000, 60_000);
        assertThat(throttle.waitMs(60_000)).isEqualTo(2000);
    }

    @Test
    void aNewRateCountsAtOnce() {
        throttle.charge(1_000_000, 0);
        bytesPerSecond = Long.MAX_VALUE;
        assertThat(throttle.waitMs(1)).isZero();

        bytesPerSecond = 1000;
        throttle.charge(2000, 2);
        assertThat(throttle.waitMs(2)).isEqualTo(1000);

        bytesPerSecond = 0;
        assertThat(throttle.waitMs(1_000_000)).isEqualTo(Long.MAX_VALUE);
    }
}
