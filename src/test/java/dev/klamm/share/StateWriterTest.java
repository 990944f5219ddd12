package dev.klamm.share;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.loop.GuardedLoop;
import dev.klamm.loop.Loop;
import dev.klamm.share.delivery.DeliveryRules;
import dev.klamm.share.delivery.InFlightRecords;
import dev.klamm.share.state.DeliveryTotals;
import dev.klamm.share.state.ShareState;
import dev.klamm.share.state.ShareUpdate;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;

class StateWriterTest {
    private final List<ShareUpdate> updates = new ArrayList<>();
    private final Deque<Promise<Void>> writes = new ArrayDeque<>();
    private final Deque<Runnable> timers = new ArrayDeque<>();
    private final InFlightRecords records = new InFlightRecords(
            new ShareState(1, 0, 0, List.of(), DeliveryTotals.NONE),
            0,
            99,
            new DeliveryRules(1000, 5, 100, 0, true, false));
    private final StateWriter writer = new StateWriter(
            records,
            () -> 0,
            update -> {
                updates.add(update);
                writes.add(Promise.promise());
                return writes.getLast().future();
            },
            "a share partition",
            new GuardedLoop(new TimerList(), cause -> {
                throw new AssertionError(cause);
            }),
            () -> {});

    @Test
    void changesDuringAWriteShareTheNextOne() {
        List<Future<Void>> confirmations = List.of(finishBelow(1), finishBelow(2), finishBelow(3));
        writes.remove().complete();
        assertThat(confirmations).map(Future::succeeded).containsExactly(true, false, false);

        writer.flush();
        writes.remove().complete();
        assertThat(confirmations).allMatch(Future::succeeded);
        assertThat(updates).map(ShareUpdate::startOffset).containsExactly(1L, 3L);
    }

    @Test
    void aFailedWriteIsRepeatedBeforeAnythingIsConfirmed() {
        List<Future<Void>> unsure = List.of(finishBelow(1), finishBelow(2));
        writes.remove().fail(Errors.COORDINATOR_NOT_AVAILABLE.exception());
        assertThat(unsure).allMatch(Future::failed);
        assertThat(writer.isFailing()).isTrue();

        Future<Void> repeated = finishBelow(2);
        timers.remove().run();
        writes.remove().complete();
        assertThat(repeated.isComplete()).isFalse();
        writer.flush();
        writes.remove().complete();
        assertThat(repeated.succeeded()).isTrue();
        assertThat(updates).map(ShareUpdate::startOffset).containsExactly(1L, 1L, 2L);
    }

    @Test
    void aFencedWriteIsTheLast() {
        List<Future<Void>> refused = List.of(finishBelow(1), finishBelow(2));
        writes.remove().fail(Errors.FENCED_STATE_EPOCH.exception());
        writer.flush();

        assertThat(refused).allMatch(Future::failed);
        assertThat(writer.isFenced()).isTrue();
        assertThat(updates).hasSize(1);
    }

    private Future<Void> finishBelow(long offset) {
        records.onLogStart(offset);
        Future<Void> stored = writer.whenStored();
        writer.flush();
        return stored;
    }

    private final class TimerList implements Loop {
        @Override
        public long nowMs() {
            return 0;
        }

        @Override
        public long wallClockMs() {
            return 0;
        }

        @Override
        public void execute(Runnable task) {
            timers.add(task);
        }

        @Override
        public Timer schedule(long delayMs, Runnable task) {
            timers.add(task);
            return () -> timers.remove(task);
        }
    }
}
