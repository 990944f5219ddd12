package dev.klamm.network;

import static dev.klamm.network.ProduceWindow.INTERVAL_MS;
import static dev.klamm.network.ProduceWindow.MAX_BYTES;
import static dev.klamm.network.ProduceWindow.MIN_BYTES;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ProduceWindowTest {
    private static final int REQUEST_BYTES = 1 << 16;

    private final ProduceWindow window = new ProduceWindow();
    private long nowMs = -10 * INTERVAL_MS;

    @Test
    void aRequestLargerThanTheWindowGoesAlone() {
        int hugeBytes = (int) (2 * MAX_BYTES);
        assertThat(window.admits(hugeBytes, nowMs)).isTrue();
        window.onStarted(hugeBytes);

        assertThat(window.admits(1, nowMs)).isFalse();
        assertThat(window.isBlocking()).isTrue();
        window.onReplicated(hugeBytes, nowMs);
        assertThat(window.isBlocking()).isFalse();
        assertThat(window.admits(hugeBytes, nowMs)).isTrue();
    }

    @Test
    void itGrowsWithFastFollowersUpToItsBoundAndShrinksWithSlowOnes() {
        assertThat(fillAndReplicateIn(1)).isEqualTo(MIN_BYTES);
        for (int round = 0; round < 10; round++) {
            fillAndReplicateIn(1);
        }
        assertThat(fillAndReplicateIn(INTERVAL_MS)).isEqualTo(MAX_BYTES);

        nowMs += 2 * INTERVAL_MS;
        assertThat(fillAndReplicateIn(1)).isEqualTo(MIN_BYTES);
    }

    private int fillAndReplicateIn(long durationMs) {
        int bytes = 0;
        while (window.admits(REQUEST_BYTES, nowMs)) {
            window.onStarted(REQUEST_BYTES);
            bytes += REQUEST_BYTES;
        }
        nowMs += durationMs;
        window.onReplicated(bytes, nowMs);
        return bytes;
    }
}
