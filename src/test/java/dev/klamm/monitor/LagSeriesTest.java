package dev.klamm.monitor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.ops.OffsetProblems;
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
        series.add(point(0, 1000, 500, true));

        LagSeries.Outlook outlook = series.outlook(point(60_000, lag, 500 + consumed, true));

        assertThat(outlook.trend()).isEqualTo(trend);
        assertThat(outlook.catchUpSeconds()).isEqualTo(catchUpSeconds);
    }

    @Test
    void itKeepsAnHourAndShowsGaps() {
        for (long step = 0; step < 1000; step++) {
            if (step != 998) {
                series.add(point(step * LagSeries.STEP_MS, step, 0, true));
            }
        }

        assertThat(series.chart().firstMs()).isEqualTo(640 * LagSeries.STEP_MS);
        assertThat(series.chart().lag()).hasSize(360).startsWith(640L).endsWith(997L, -1L, 999L);
    }

    @Test
    void resetsOfAnEmptyGroupAreNotReadingNotEvenOnceItsMembersStart() {
        series.add(point(0, 9000, 1000, false));
        var stopped = new LagSeries.Outlook(LagSeries.Trend.STOPPED, null, 0.0);
        assertThat(series.outlook(point(12_000, 7000, 3000, false))).isEqualTo(stopped);
        series.add(point(20_000, 7000, 3000, false));
        series.add(point(30_000, 5000, 5000, false));
        assertThat(series.outlook(point(35_000, 5000, 5000, false))).isEqualTo(stopped);

        series.add(point(40_000, 5000, 5000, true));
        assertThat(series.outlook(point(50_000, 4800, 5200, true)).consumedPerSecond())
                .isEqualTo(10);
    }

    @Test
    void aConsumerThatIsNoMemberReadsOnceItKeepsCommitting() {
        for (int step = 0; step <= 4; step++) {
            series.add(point(step * 10_000L, 1000, step * 100L, false));
        }

        assertThat(series.outlook(point(50_000, 1000, 500, false)))
                .isEqualTo(new LagSeries.Outlook(LagSeries.Trend.STEADY, null, 10.0));
    }

    @Test
    void aJumpOverDeletedRecordsIsNotReading() {
        series.add(new LagSeries.Point(0, 402, 100, 1, true, new OffsetProblems(402, 0, 0)));

        assertThat(series.outlook(point(20_000, 0, 502, true)).consumedPerSecond())
                .isNull();
    }

    private static LagSeries.Point point(long timeMs, long lag, long position, boolean hasMembers) {
        return new LagSeries.Point(timeMs, lag, position, 1, hasMembers, OffsetProblems.NONE);
    }
}
