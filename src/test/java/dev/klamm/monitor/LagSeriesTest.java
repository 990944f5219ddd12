package dev.klamm.monitor;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LagSeriesTest {
    private final LagSeries series = new LagSeries();

    @ParameterizedTest
    @CsvSource({
        "400, 1200, CATCHING_UP, 40.0",
        "1000, 1200, STEADY,",
        "1100, 1200, STEADY,",
        "2000, 1200, FALLING_BEHIND,",
        "1000, 0, STOPPED,",
        "0, 1000, CAUGHT_UP,",
        "5000, -1, UNKNOWN,"
    })
    void theTrendComparesTheLagWithWhatWasConsumed(
            long lag, long consumed, LagSeries.Trend trend, Double catchUpSeconds) {
        series.add(new LagSeries.Point(0, 1000, 500, 1));

        LagSeries.Outlook outlook = series.outlook(new LagSeries.Point(60_000, lag, 500 + consumed, 1));

        assertThat(outlook.trend()).isEqualTo(trend);
        assertThat(outlook.catchUpSeconds()).isEqualTo(catchUpSeconds);
    }

    @Test
    void itKeepsAnHourAndShowsGaps() {
        for (long step = 0; step < 1000; step++) {
            if (step != 998) {
                series.add(new LagSeries.Point(step * LagSeries.STEP_MS, step, 0, 1));
            }
        }

        assertThat(series.chart().firstMs()).isEqualTo(640 * LagSeries.STEP_MS);
        assertThat(series.chart().lag()).hasSize(360).startsWith(640L).endsWith(997L, -1L, 999L);
    }
}
