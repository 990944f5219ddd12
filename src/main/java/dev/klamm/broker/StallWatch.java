package dev.klamm.broker;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.klamm.loop.LoopProbe;
import dev.klamm.loop.Watchdog;
import dev.klamm.loop.Watchdog.Kind;
import dev.klamm.loop.Watchdog.Stall;
import dev.klamm.loop.Watchdog.Verdict;
import dev.klamm.zookeeper.SessionEvent;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.netty.util.concurrent.EventExecutor;
import io.vertx.core.internal.VertxInternal;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;

/**
 * Runs the {@link Watchdog}, and passes its verdicts on. Its thread opens no file, takes no lock of the broker's and
 * does not log, since any of those can hang with a disk. Any thread may ask for the verdict.
 */
final class StallWatch {
    private final Watchdog watchdog;
    private final StallLog log = new StallLog();
    private final CountDownLatch stopped = new CountDownLatch(1);
    private volatile Verdict verdict = Verdict.WORKING;
    private volatile boolean hasZooKeeper;

    StallWatch(long timeoutMs) {
        this.watchdog = new Watchdog(timeoutMs, Blocking.nowMs());
    }

    void start(Foundation base, DataPlane data) {
        int index = 0;
        for (EventExecutor loop : ((VertxInternal) base.vertx()).eventLoopGroup()) {
            LoopProbe probe = new LoopProbe(loop);
            watchdog.watch(
                    Kind.LOOP, Integer.toString(index++), () -> loop.isShuttingDown() ? List.of() : probe.tasks());
        }
        // An order that waits for ZooKeeper to come back is no fault of this broker's.
        base.context()
                .runOnContext(ignored -> base.zooKeeper(base.context())
                        .onSession(event ->
                                hasZooKeeper = event == SessionEvent.STARTED || event == SessionEvent.RECONNECTED));
        watchdog.watch(Kind.ORDERS, "orders", () -> hasZooKeeper ? data.orders().tasks() : List.of());
        base.metrics()
                .gauge(
                        "klamm_broker_stalled",
                        "1 while a loop, an order of the controller or every log directory makes no progress.",
                        () -> isWholeBrokerStalled() ? 1 : 0);
        new DefaultThreadFactory("klamm-watchdog", true)
                .newThread(() -> run(base))
                .start();
    }

    void stop() {
        stopped.countDown();
    }

    boolean isWholeBrokerStalled() {
        return verdict.wholeBroker();
    }

    /** Empty unless the whole broker has stalled. */
    Optional<String> whyNotServing() {
        Verdict last = verdict;
        return last.wholeBroker()
                ? Optional.of(String.join(
                        " ", last.stalls().stream().map(Stall::describe).toList()))
                : Optional.empty();
    }

    /** Empty unless only a restart would help. */
    Optional<String> whyNotLive() {
        return verdict.reasonToRestart().map(Stall::describe);
    }

    private void run(Foundation base) {
        try {
            while (!stopped.await(watchdog.tickMs(), MILLISECONDS)) {
                Verdict now = watchdog.onTick(Blocking.nowMs());
                base.identity().setStalled(now.wholeBroker());
                verdict = now;
                log.onVerdict(now);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            log.close();
        }
    }
}
