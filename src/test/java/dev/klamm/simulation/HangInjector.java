package dev.klamm.simulation;

import dev.klamm.loop.LoopProbe;
import dev.klamm.loop.Watchdog;
import dev.klamm.loop.Watchdog.Kind;
import dev.klamm.loop.Watchdog.Task;
import dev.klamm.loop.Watchdog.Verdict;
import dev.klamm.metadata.BrokerIdentity;
import java.util.ArrayList;
import java.util.List;

/** Hangs the disk or the data loop of one broker incarnation, and runs the product's watchdog on them. */
final class HangInjector {
    static final long STALL_TIMEOUT_MS = 500;

    final StallableLoop storageLoop;

    private final SimulatedWorld world;
    private final FakeProcess process;
    private final BrokerIdentity self;
    private final List<Runnable> sleepingTasks = new ArrayList<>();
    private Runnable onStallsChanged;
    private long diskWakesAtMs;
    private long lastHangEndsAtMs;
    private boolean diskIsStalled;
    private boolean watching;

    HangInjector(SimulatedWorld world, FakeProcess process, BrokerIdentity self) {
        this.world = world;
        this.process = process;
        this.self = self;
        this.storageLoop = new StallableLoop(world, process);
    }

    void onStallsChanged(Runnable listener) {
        onStallsChanged = listener;
    }

    boolean isDiskStalled() {
        return diskIsStalled;
    }

    /** Completes a disk task on the data loop, after the delay or, during a hang, when that ends. */
    void afterDiskDelay(long delayMs, Runnable task) {
        storageLoop.schedule(delayMs, () -> {
            if (world.nowMs() < diskWakesAtMs) {
                sleepingTasks.add(task);
            } else {
                task.run();
            }
        });
    }

    /** A broker with other directories keeps responding to pings. */
    void hangDisk(long durationMs, boolean hasOtherDirectories) {
        diskWakesAtMs = Math.max(diskWakesAtMs, world.nowMs() + durationMs);
        afterDiskDelay(1, () -> {}); // Stands for the broker's periodic check of the directory.
        process.schedule(durationMs, () -> {
            List<Runnable> woken = List.copyOf(sleepingTasks);
            sleepingTasks.clear();
            woken.forEach(task -> afterDiskDelay(0, task));
        });
        watchFor(durationMs, hasOtherDirectories);
    }

    void stallLoop(long durationMs) {
        storageLoop.stall(durationMs);
        watchFor(durationMs, false);
    }

    /** Runs the watchdog only around a hang, since its ticks would slow every run. */
    private void watchFor(long durationMs, boolean hasOtherDirectories) {
        lastHangEndsAtMs = Math.max(lastHangEndsAtMs, world.nowMs() + durationMs);
        if (watching) {
            return;
        }
        watching = true;
        var watchdog = new Watchdog(STALL_TIMEOUT_MS, world.nowMs());
        watchdog.watch(Kind.LOOP, "storage", new LoopProbe(storageLoop::execute)::tasks);
        watchdog.watch(
                Kind.DIRECTORY,
                "logs",
                () -> sleepingTasks.stream()
                        .map(task -> new Task(task, 0, null))
                        .toList());
        if (hasOtherDirectories) {
            watchdog.watch(Kind.DIRECTORY, "other", List::of);
        }
        tick(watchdog);
    }

    private void tick(Watchdog watchdog) {
        Verdict verdict = watchdog.onTick(world.nowMs());
        self.setStalled(verdict.wholeBroker());
        if (diskIsStalled == verdict.of(Kind.DIRECTORY).isEmpty()) {
            diskIsStalled = !diskIsStalled;
            onStallsChanged.run();
        }
        watching = world.nowMs() <= lastHangEndsAtMs || !verdict.equals(Verdict.WORKING);
        if (watching) {
            process.schedule(watchdog.tickMs(), () -> tick(watchdog));
        }
    }
}
