package dev.klamm.simulation;

import dev.klamm.loop.Loop;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicBoolean;

/** A second loop of a process, which can stall while the first keeps responding to pings and clients. */
final class StallableLoop implements Loop {
    private final SimulatedWorld world;
    private final FakeProcess process;
    private final Queue<Runnable> backlog = new ArrayDeque<>();
    private long stuckUntilMs;

    StallableLoop(SimulatedWorld world, FakeProcess process) {
        this.world = world;
        this.process = process;
    }

    void stall(long durationMs) {
        stuckUntilMs = Math.max(stuckUntilMs, world.nowMs() + durationMs);
        process.schedule(durationMs, () -> {
            while (process.isAlive() && world.nowMs() >= stuckUntilMs && !backlog.isEmpty()) {
                backlog.remove().run();
            }
        });
    }

    @Override
    public long nowMs() {
        return process.nowMs();
    }

    @Override
    public long wallClockMs() {
        return process.wallClockMs();
    }

    @Override
    public void execute(Runnable task) {
        process.execute(() -> run(task));
    }

    @Override
    public Timer schedule(long delayMs, Runnable task) {
        var cancelled = new AtomicBoolean();
        process.schedule(
                delayMs,
                () -> run(() -> {
                    if (!cancelled.get()) {
                        task.run();
                    }
                }));
        return () -> cancelled.set(true);
    }

    private void run(Runnable task) {
        if (world.nowMs() >= stuckUntilMs && backlog.isEmpty()) {
            task.run();
        } else {
            backlog.add(task);
        }
    }
}
