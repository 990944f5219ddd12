package dev.klamm.simulation;

import dev.klamm.loop.Loop;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.atomic.AtomicBoolean;

/** One life of a process, as one loop. Its tasks wait while it is paused, and are dropped once it is dead. */
final class FakeProcess implements Loop {
    /** The broker's id, or a negative number for a client. */
    final int host;

    private final World world;
    private final Deque<Runnable> backlog = new ArrayDeque<>();
    private long pausedUntilMs;
    private boolean alive = true;

    FakeProcess(World world, int host) {
        this.world = world;
        this.host = host;
    }

    @Override
    public long nowMs() {
        return world.nowMs();
    }

    @Override
    public long wallClockMs() {
        return world.nowMs();
    }

    @Override
    public void execute(Runnable task) {
        world.after(0, () -> run(task));
    }

    @Override
    public Timer schedule(long delayMs, Runnable task) {
        var cancelled = new AtomicBoolean();
        world.after(
                delayMs,
                () -> run(() -> {
                    if (!cancelled.get()) {
                        task.run();
                    }
                }));
        return () -> cancelled.set(true);
    }

    /** Runs the task now, if the process is able to. */
    void run(Runnable task) {
        if (isRunning() && backlog.isEmpty()) {
            task.run();
        } else if (alive) {
            backlog.add(task);
        }
    }

    boolean isAlive() {
        return alive;
    }

    boolean isRunning() {
        return alive && world.nowMs() >= pausedUntilMs;
    }

    void pause(long durationMs) {
        pausedUntilMs = Math.max(pausedUntilMs, world.nowMs() + durationMs);
        world.after(durationMs, () -> {
            while (isRunning() && !backlog.isEmpty()) {
                backlog.remove().run();
            }
        });
    }

    void die() {
        alive = false;
        backlog.clear();
    }
}
