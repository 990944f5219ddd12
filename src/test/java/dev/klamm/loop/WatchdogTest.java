package dev.klamm.loop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.loop.Watchdog.Kind;
import dev.klamm.loop.Watchdog.Stall;
import dev.klamm.loop.Watchdog.Task;
import dev.klamm.loop.Watchdog.Verdict;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import org.junit.jupiter.api.Test;

class WatchdogTest {
    private static final long TIMEOUT_MS = 10_000;
    private static final long TICK_MS = 500;

    private final Watchdog watchdog = new Watchdog(TIMEOUT_MS, 0);
    private final Map<Object, Long> first = watch(Kind.DIRECTORY, "/first");
    private final Map<Object, Long> second = watch(Kind.DIRECTORY, "/second");
    private final Map<Object, Long> requests = watch(Kind.CONTROLLER_REQUESTS, "requests");
    private final Queue<Runnable> loop = new ArrayDeque<>();
    private boolean loopRuns = true;
    private long nowMs;

    WatchdogTest() {
        watchdog.watch(Kind.LOOP, "0", new LoopProbe(loop::add)::tasks);
    }

    @Test
    void aTaskThatHangsStallsItsDirectoryAloneUntilItEnds() {
        first.put("open", 0L);

        assertThat(runFor(TIMEOUT_MS)).isEqualTo(Verdict.WORKING);
        Verdict verdict = runFor(TICK_MS);

        assertThat(verdict.stalls())
                .extracting(Stall::describe)
                .containsExactly("A file operation in the log directory /first has made no progress for 10 s.");
        assertThat(verdict.wholeBroker()).isFalse();
        first.clear();
        assertThat(runFor(TICK_MS)).isEqualTo(Verdict.WORKING);
    }

    @Test
    void withEveryDirectoryStalledSoIsTheBrokerButARestartWouldNotHelp() {
        first.put("open", 0L);
        second.put("write", 0L);

        Verdict verdict = runFor(TIMEOUT_MS + TICK_MS);

        assertThat(verdict.wholeBroker()).isTrue();
        assertThat(verdict.reasonToRestart()).isEmpty();
    }

    @Test
    void theThreadOfALoopThatIsStuckBeforeTheFirstTickIsKnown() {
        loop.forEach(Runnable::run);
        loop.clear();
        loopRuns = false;

        assertThat(runFor(TIMEOUT_MS).of(Kind.LOOP)).extracting(Stall::thread).containsExactly(Thread.currentThread());
    }

    @Test
    void aLoopThatWorksThroughALongQueueIsNotStuck() {
        runFor(2 * TICK_MS);
        loopRuns = false;

        for (long busyMs = 0; busyMs < 3 * TIMEOUT_MS; busyMs += TICK_MS) {
            LoopProbe.onTaskFinished();
            assertThat(runFor(TICK_MS)).isEqualTo(Verdict.WORKING);
        }

        assertThat(runFor(TIMEOUT_MS).of(Kind.LOOP)).hasSize(1);
    }

    @Test
    void quickTasksBesideOneThatHangsDoNotHideIt() {
        first.put("open", 0L);

        Verdict verdict = runFor(TIMEOUT_MS + TICK_MS, () -> {
            first.remove(nowMs - TICK_MS);
            first.put(nowMs, 0L);
        });

        assertThat(verdict.stalls()).extracting(Stall::name).containsExactly("/first");
    }

    @Test
    void aLongQueueOfTasksThatEachEndInTimeIsNoStall() {
        for (int task = 0; task < 10; task++) {
            first.clear();
            first.put(task, 0L);
            assertThat(runFor(TIMEOUT_MS)).isEqualTo(Verdict.WORKING);
        }
    }

    @Test
    void aLongFlushThatAdvancesExtendsTheTimeoutsOfItsDirectoryAndOfRequestsButOfNoOtherDirectory() {
        first.put("checkpoint", 0L);
        second.put("checkpoint", 0L);
        requests.put("request", 0L);

        Verdict verdict = runFor(20 * TIMEOUT_MS, () -> first.put("flush", nowMs / 5000));

        assertThat(verdict.stalls()).extracting(Stall::name).containsExactly("/second");
    }

    @Test
    void aStallIsNotEndedByAnotherTasksProgress() {
        first.put("open", 0L);
        runFor(TIMEOUT_MS + TICK_MS);

        assertThat(runFor(TIMEOUT_MS / 2, () -> first.put("flush", nowMs)).stalls())
                .hasSize(1);
    }

    @Test
    void pausesOfTheWholeProcessAreDiscounted() {
        first.put("flush", 0L);
        requests.put("request", 0L);
        loopRuns = false;

        for (int pause = 0; pause < 4; pause++) {
            nowMs += 3_600_000;
            assertThat(runFor(TICK_MS)).isEqualTo(Verdict.WORKING);
        }
    }

    @Test
    void aLoopThatStandsStillStallsTheBrokerAndCallsForARestart() {
        assertThat(runFor(3 * TIMEOUT_MS)).isEqualTo(Verdict.WORKING);
        loopRuns = false;

        Verdict verdict = runFor(TIMEOUT_MS / 2);

        assertThat(verdict.wholeBroker()).isTrue();
        assertThat(verdict.reasonToRestart().map(Stall::kind)).contains(Kind.LOOP);
        loopRuns = true;
        assertThat(runFor(TICK_MS)).isEqualTo(Verdict.WORKING);
    }

    @Test
    void aLoopThatHangsInAWriteStallsTheBrokerButARestartWouldNotHelp() {
        runFor(2 * TICK_MS);
        loopRuns = false;
        watchdog.watch(Kind.DIRECTORY, "/third", () -> List.of(new Task("write", 0, Thread.currentThread())));

        Verdict verdict = runFor(TIMEOUT_MS / 2);

        assertThat(verdict.wholeBroker()).isTrue();
        assertThat(verdict.reasonToRestart()).isEmpty();
    }

    @Test
    void aControllerRequestGetsSixTimesTheTimeout() {
        requests.put("request", 0L);

        assertThat(runFor(6 * TIMEOUT_MS)).isEqualTo(Verdict.WORKING);
        Verdict verdict = runFor(TICK_MS);

        assertThat(verdict.wholeBroker()).isTrue();
        assertThat(verdict.reasonToRestart().map(Stall::kind)).contains(Kind.CONTROLLER_REQUESTS);
    }

    /** Watches a part, and returns its mutable map from task id to progress. */
    private Map<Object, Long> watch(Kind kind, String name) {
        Map<Object, Long> tasks = new HashMap<>();
        watchdog.watch(
                kind,
                name,
                () -> tasks.entrySet().stream()
                        .map(task -> new Task(task.getKey(), task.getValue(), null))
                        .toList());
        return tasks;
    }

    private Verdict runFor(long durationMs) {
        return runFor(durationMs, () -> {});
    }

    private Verdict runFor(long durationMs, Runnable beforeEachTick) {
        Verdict verdict = null;
        for (long endMs = nowMs + durationMs; nowMs < endMs; ) {
            nowMs += TICK_MS;
            beforeEachTick.run();
            while (loopRuns && !loop.isEmpty()) {
                loop.remove().run();
            }
            verdict = watchdog.onTick(nowMs);
        }
        return verdict;
    }
}
