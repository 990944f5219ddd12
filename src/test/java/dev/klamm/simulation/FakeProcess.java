package dev.klamm.simulation;

import dev.klamm.loop.Loop;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import org.apache.kafka.common.utils.Timer;

/** One incarnation of a process, as one loop. Its tasks wait while it is paused, and are dropped once it is dead. */
final class FakeProcess implements Loop {
    /** The broker's id, or a negative number for a client. */
    final int host;

    private final SimulatedWorld world;
    private final Deque<Runnable> backlog = new ArrayDeque<>();
    private long pausedUntilMs;
    private boolean alive = true;
    private boolean inTask;
    private int bugCount;
    private Predicate<InjectedException> bug;
    private InjectedException.Site bugSite;
    private Runnable onUncaught;

    FakeProcess(SimulatedWorld world, int host) {
        this.world = world;
        this.host = host;
    }

    @Override
    public long nowMs() {
        onCall(InjectedException.Site.CLOCK);
        return world.nowMs();
    }

    @Override
    public long wallClockMs() {
        onCall(InjectedException.Site.TIME_OF_DAY);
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
            runOrEnd(task);
        } else if (alive) {
            backlog.add(task);
        }
    }

    /** The first call at the site for which the predicate holds throws. If nothing catches that, the process ends. */
    void inject(InjectedException.Site site, Predicate<InjectedException> triggers, Runnable end) {
        bugSite = site;
        bug = triggers;
        onUncaught = end;
    }

    void removeInjection() {
        bugSite = null;
    }

    void onCall(InjectedException.Site site) {
        if (site == bugSite && inTask) {
            var thrown = new InjectedException();
            if (bug.test(thrown)) {
                removeInjection();
                world.note("broker " + host + " has a bug in " + thrown.place);
                bugCount++;
                throw thrown;
            }
        }
    }

    private void runOrEnd(Runnable task) {
        boolean nested = inTask;
        inTask = true;
        try {
            task.run();
            world.throwSwallowed();
        } catch (InjectedException uncaught) {
            onUncaught.run();
        } finally {
            inTask = nested;
        }
    }

    int bugCount() {
        return bugCount;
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
                runOrEnd(backlog.remove());
            }
        });
    }

    void die() {
        alive = false;
        backlog.clear();
    }
}
