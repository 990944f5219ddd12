package dev.klamm.monitor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.group.GroupSnapshot;
import dev.klamm.group.common.CommittedOffset;
import dev.klamm.group.common.GroupDescription;
import dev.klamm.monitor.GroupRotation.Figures;
import dev.klamm.monitor.GroupTroubles.Behind;
import dev.klamm.monitor.TopicRanges.KnownRange;
import dev.klamm.ops.OffsetRange;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.Test;

class GroupTroubleTrackerTest {
    private static final TopicPartition ORDERS = new TopicPartition("orders", 0);
    private static final ExpiringRecords BELOW_200 = new ExpiringRecords(200, false, 60_000);

    private final GroupTroubleTracker tracker = new GroupTroubleTracker();
    private final Map<String, Figures> figures = new HashMap<>();
    private long nowMs = 1_700_000_000_000L;
    private boolean active = true;

    @Test
    void aGroupThatStandsAmongExpiringRecordsIsReportedUntilTheRetentionIsRaised() {
        sample(100, 0, 1000);
        assertThat(tracker.takeWanted()).isEmpty();
        sample(100, 0, 1000);
        tracker.onLookedUp(tracker.takeWanted().keySet(), Map.of(ORDERS, BELOW_200), nowMs);

        assertThat(sample(100, 0, 1000))
                .containsExactly(new Behind("readers", true, "orders", 0, 100, 200, 1, 100, BELOW_200, false, false));
        tracker.onLookedUp(tracker.takeWanted().keySet(), Map.of(), nowMs);
        assertThat(sample(100, 0, 1000)).isEmpty();
        assertThat(tracker.takeWanted())
                .as("a safe partition, within the minute")
                .isEmpty();
    }

    @Test
    void aGroupThatBeginsAtTheOldestRecordIsReportedOnlyIfItGainsNothing() {
        tracker.onLookedUp(Set.of(ORDERS), Map.of(ORDERS, BELOW_200), nowMs);
        sample(0, 0, 1000);

        assertThat(sample(50, 0, 1010)).isEmpty();
        assertThat(sample(60, 0, 1030)).extracting(Behind::records).containsExactly(140L);
    }

    @Test
    void aGroupThatKeepsUpCausesNoLookup() {
        sample(990, 0, 1000);
        sample(1980, 0, 2000);

        assertThat(tracker.takeWanted()).isEmpty();
    }

    @Test
    void neitherAnExpiredMarkerNorADeletionUpToTheNextCommitIsALoss() {
        sample(99, 100, 100);
        assertThat(sample(99, 100, 100)).isEmpty();
        assertThat(sample(150, 160, 170)).isEmpty();
        assertThat(sample(250, 260, 270))
                .as("it reads on, so its offset is only old")
                .isEmpty();
    }

    @Test
    void anAbandonedGroupIsReportedForADayAndAgainWhenItIsUsed() {
        active = false;
        sample(100, 502, 502);
        assertThat(sample(100, 502, 502)).extracting(Behind::records).containsExactly(402L);

        nowMs += GroupTroubleTracker.IDLE_REPORTED_FOR_MS;
        assertThat(sample(100, 600, 700)).isEmpty();
        active = true;
        assertThat(sample(100, 600, 700)).hasSize(1);
    }

    @Test
    void onlyTheWorstFewAreReportedAndNoneThatIsGone() {
        for (int round = 0; round < 2; round++) {
            for (int offset = 0; offset < 500; offset++) {
                measure("group-" + offset, offset, new OffsetRange(1000, 1000));
            }
        }
        tracker.retain(id -> !id.equals("group-0"), partition -> true);

        assertThat(tracker.worst(nowMs).behind())
                .extracting(Behind::offset)
                .hasSize(10)
                .startsWith(1L, 2L);
    }

    private List<Behind> sample(long offset, long start, long end) {
        nowMs += LagSeries.STEP_MS;
        measure("readers", offset, new OffsetRange(start, end));
        return tracker.worst(nowMs).behind();
    }

    private void measure(String id, long offset, OffsetRange range) {
        var committed = new CommittedOffset(Uuid.ZERO_UUID, offset, -1, "", nowMs, CommittedOffset.NO_EXPIRY);
        var group = new GroupLag(
                new GroupSnapshot(GroupDescription.ofMissing(id), Map.of(ORDERS, committed), null),
                Map.of("orders", new TopicRanges(Set.of(0), Map.of(0, KnownRange.of(range, range.end(), null, nowMs)))),
                null);
        Figures before = figures.getOrDefault(id, new Figures(id, 0, List.of(), List.of()));
        figures.put(id, group.figures());
        tracker.onMeasured(group, before, active, LagSeries.Trend.UNKNOWN, nowMs);
    }
}
