package dev.klamm.network.limit;

import static dev.klamm.network.limit.ProduceWindow.INTERVAL_MS;
import static dev.klamm.network.limit.ProduceWindow.MAX_BYTES;
import static dev.klamm.network.limit.ProduceWindow.MIN_BYTES;
import static dev.klamm.network.limit.ProduceWindow.SharedAllowance.BROKER_BYTES;
import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.network.limit.ProduceWindow.SharedAllowance;
import org.junit.jupiter.api.Test;

class ProduceWindowTest {
    private static final int REQUEST_BYTES = 1 << 14;

    private final SharedAllowance shared = new SharedAllowance(1);
    private final ProduceWindow window = new ProduceWindow(shared);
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
        assertThat(fillAndReplicateIn(1)).isEqualTo(BROKER_BYTES);
        for (int round = 0; round < 10; round++) {
            fillAndReplicateIn(1);
        }
        assertThat(fillAndReplicateIn(INTERVAL_MS)).isEqualTo(MAX_BYTES);

        nowMs += 2 * INTERVAL_MS;
        assertThat(fillAndReplicateIn(1)).isEqualTo(BROKER_BYTES);
    }

    @Test
    void connectionsShareTheirHeadStartAndNoneIsShutOut() {
        int firstBytes = fill(window);
        assertThat(firstBytes).isEqualTo(BROKER_BYTES);
        assertThat(fill(new ProduceWindow(shared))).isEqualTo(MIN_BYTES);

        window.onReplicated(firstBytes, nowMs);
        assertThat(fill(new ProduceWindow(shared))).isEqualTo(BROKER_BYTES - MIN_BYTES);
    }

    private int fill(ProduceWindow target) {
        int bytes = 0;
        while (target.admits(REQUEST_BYTES, nowMs)) {
            target.onStarted(REQUEST_BYTES);
            bytes += REQUEST_BYTES;
        }
        return bytes;
    }

    private int fillAndReplicateIn(long durationMs) {
        int bytes = fill(window);
        nowMs += durationMs;
        window.onReplicated(bytes, nowMs);
        return bytes;
    }
}
