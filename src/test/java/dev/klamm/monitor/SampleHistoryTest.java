package dev.klamm.monitor;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class SampleHistoryTest {
    private final SampleHistory history = new SampleHistory();

    @Test
    void ratesAreSummedLatenciesAreTheWorstAndAMissingSampleIsAGap() {
        history.add(1, sample(5000, 10, 2.0), 5000);
        history.add(2, sample(5000, 20, 7.0), 5000);
        history.add(1, sample(15_000, 0, null), 15_000);

        SampleHistory.Chart chart = history.chart(null, 0, 16_000);

        assertThat(chart.recordsInPerSecond()).containsExactly(30.0, null, 0.0);
        assertThat(chart.produceP99Ms()).containsExactly(7.0, null, null);
        assertThat(chart.reporting()).containsExactly(2, 0, 1);
        assertThat(history.chart(2, 5000, 16_000).recordsInPerSecond()).containsExactly(null, null);
    }

    @Test
    void itKeepsAnHourWhateverOtherClocksSay() {
        for (long nowMs = 0; nowMs <= 2 * SampleHistory.SPAN_MS; nowMs += TrafficSample.STEP_MS) {
            history.add(1, sample(nowMs, 1, null), nowMs);
            history.add(2, sample(nowMs + 9 * SampleHistory.SPAN_MS, 1, null), nowMs);
        }

        assertThat(history.of(1)).hasSize(721);
        assertThat(history.of(2)).isEmpty();
    }

    private static TrafficSample sample(long timeMs, double records, Double latencyMs) {
        return new TrafficSample(timeMs, new TrafficRates(records, 0, 0), 0, latencyMs, latencyMs, null, null);
    }
}
