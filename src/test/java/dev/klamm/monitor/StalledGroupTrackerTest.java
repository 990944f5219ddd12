package dev.klamm.monitor;

import static dev.klamm.monitor.StalledGroupTracker.FAULT_MS;
import static dev.klamm.monitor.StalledGroupTracker.FULL_WINDOW_MS;
import static dev.klamm.monitor.StalledGroupTracker.LOSS_REPORTED_FOR_MS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.monitor.GroupTroubles.NotReady;
import dev.klamm.monitor.GroupTroubles.ShareTrouble;
import dev.klamm.monitor.GroupTroubles.ShareTrouble.Kind;
import dev.klamm.protocol.ShareProgress.Delivery;
import dev.klamm.protocol.ShareProgress.Partition;
import dev.klamm.protocol.ShareProgress.Records;
import dev.klamm.protocol.ShareProgress.State;
import java.util.List;
import org.apache.kafka.common.TopicIdPartition;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.Test;

class StalledGroupTrackerTest {
    private static final Delivery FULL = new Delivery(1, 0, true, 0, 0, null);

    private final StalledGroupTracker tracker = new StalledGroupTracker();

    @Test
    void aFaultIsReportedOnceItHasLastedAndUntilItEnds() {
        Partition failing = partition(at(5), new Delivery(0, 2, true, 0, 0, "No such topic."));

        assertThat(sample(0, failing)).isEmpty();
        assertThat(sample(FAULT_MS, failing)).containsExactly(Kind.DEAD_LETTERS_FAILING);
        assertThat(sample(FAULT_MS + 1, partition(at(7), Delivery.NOT_LOADED))).isEmpty();
    }

    @Test
    void oneReadingOfAFaultIsNotEnoughHoweverOldItIs() {
        sample(0, partition(State.MISSING, Delivery.NOT_LOADED));

        assertThat(tracker.shareTroubles(FULL_WINDOW_MS)).isEmpty();
    }

    @Test
    void stateThatIsMissingOrUnavailableIsReported() {
        Partition missing = partition(State.MISSING, Delivery.NOT_LOADED);
        Partition unavailable = partition(State.UNREAD.withFailure("No coordinator."), Delivery.NOT_LOADED);

        sample(0, missing, unavailable);

        assertThat(sample(FAULT_MS, missing, unavailable)).containsExactly(Kind.STATE_MISSING, Kind.STATE_UNAVAILABLE);
    }

    @Test
    void aFullWindowIsAFaultOnlyWhileItStandsStill() {
        sample(0, partition(at(5), FULL));

        assertThat(sample(FULL_WINDOW_MS, partition(at(6), FULL))).isEmpty();
        assertThat(sample(2 * FULL_WINDOW_MS, partition(at(6), FULL))).containsExactly(Kind.WINDOW_FULL);
    }

    @Test
    void aLossOutlivesTheLeadersCountForAnHour() {
        Partition lossy = partition(at(5), new Delivery(0, 0, false, 3, 4, null));
        Partition unloaded = partition(at(5), Delivery.NOT_LOADED);

        assertThat(sample(0, lossy)).containsExactly(Kind.DELETED, Kind.EXHAUSTED);
        assertThat(sample(LOSS_REPORTED_FOR_MS - 1, unloaded)).hasSize(2);
        assertThat(sample(LOSS_REPORTED_FOR_MS, lossy)).isEmpty();
    }

    @Test
    void aStreamsGroupGetsTimeToCreateItsTopics() {
        tracker.onStreamsGroup("app", "Missing.", 0);
        assertThat(tracker.notReady(1)).isEmpty();
        assertThat(tracker.notReady(FAULT_MS)).containsExactly(new NotReady("app", "Missing."));

        tracker.onStreamsGroup("app", null, FAULT_MS);
        assertThat(tracker.notReady(FAULT_MS)).isEmpty();
    }

    @Test
    void whatASilentLeaderKnowsIsUnknownAlsoInASum() {
        ShareFigures known = ShareFigures.of(partition(at(5), FULL));
        ShareFigures silent =
                ShareFigures.of(Partition.withoutLeader(new TopicIdPartition(Uuid.ZERO_UUID, 1, "jobs"), at(5)));

        assertThat(known).isEqualTo(new ShareFigures(95L, 94L, 1L, 2L, 1L, 1000L));
        assertThat(ShareFigures.sum(List.of(known, silent)))
                .isEqualTo(new ShareFigures(null, null, null, 4L, 2L, null));
        assertThat(silent.oldestAgeSeconds(5000)).isNull();
    }

    private List<Kind> sample(long timeMs, Partition... partitions) {
        tracker.onShareGroup("workers", List.of(partitions), timeMs, timeMs);
        return tracker.shareTroubles(timeMs).stream().map(ShareTrouble::kind).toList();
    }

    private static State at(long startOffset) {
        return new State(1, startOffset, 0, 2, 1, false, null);
    }

    private static Partition partition(State state, Delivery delivery) {
        return new Partition("jobs", Uuid.ZERO_UUID, 0, state, new Records(0, 100, 1000), delivery);
    }
}
