package dev.klamm.broker;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.klamm.config.Settings;
import dev.klamm.log.dir.LogManager;
import dev.klamm.log.io.DirectoryExecutor;
import dev.klamm.loop.LoopProbe;
import dev.klamm.loop.Watchdog;
import dev.klamm.loop.Watchdog.Kind;
import dev.klamm.loop.Watchdog.Stall;
import dev.klamm.loop.Watchdog.Verdict;
import dev.klamm.metrics.Metrics;
import dev.klamm.network.Network;
import dev.klamm.zookeeper.SessionEvent;
import dev.klamm.zookeeper.ZooKeeperClient;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Runs the {@link Watchdog}, and passes its verdicts on. Its thread opens no file, takes no lock of the broker's and
 * does not log, since any of those can hang with a disk. Any thread may ask for the verdict.
 */
final class StallMonitor {
    /** A controller request may wait out this many ZooKeeper calls, of a session timeout each, before it is stalled. */
    private static final long MAX_CONSECUTIVE_CALLS = 3;

    private final long timeoutMs;
    private final Watchdog watchdog;
    private final StallLog log = new StallLog();
    private final CountDownLatch stopped = new CountDownLatch(1);
    private volatile Verdict verdict = Verdict.WORKING;
    private volatile boolean hasZooKeeper;

    StallMonitor(long timeoutMs) {
        this.timeoutMs = timeoutMs;
        this.watchdog = new Watchdog(timeoutMs, Blocking.nowMs());
    }

    void start(BrokerServices base, DataPlane data, Network network) {
        base.loops().byName().forEach((name, loop) -> {
            var probe = new LoopProbe(loop);
            watchdog.watch(Kind.LOOP, name, () -> loop.isShuttingDown() ? List.of() : probe.tasks());
        });
        for (DirectoryExecutor directory : base.logs().directoryWork()) {
            watchdog.watch(Kind.DIRECTORY, directory.path().toString(), directory::tasks);
        }
        // A controller request that waits for ZooKeeper to come back is not a stall of this broker.
        ZooKeeperClient zooKeeper = base.newZooKeeperClient();
        base.loop().execute(() -> {
            hasZooKeeper = zooKeeper.sessionId() != ZooKeeperClient.NO_SESSION; // A listener gets only later events.
            zooKeeper.onSession(
                    event -> hasZooKeeper = event == SessionEvent.STARTED || event == SessionEvent.RECONNECTED);
        });
        long longestZooKeeperWaitMs = MAX_CONSECUTIVE_CALLS * base.config().get(Settings.ZOOKEEPER_SESSION_TIMEOUT_MS);
        watchdog.watch(
                Kind.CONTROLLER_REQUESTS,
                "requests",
                longestZooKeeperWaitMs,
                () -> hasZooKeeper ? data.controllerRequests().tasks() : List.of());
        addMetrics(base.metrics(), base.logs());
        Runnable tellController = () -> base.reportOfflineReplicas(zooKeeper);
        new DefaultThreadFactory("klamm-watchdog", true)
                .newThread(() -> run(now -> {
                    base.identity().setStalled(now.wholeBroker());
                    base.logs()
                            .directoryWork()
                            .forEach(directory -> updateDirectoryStall(now, directory, data, tellController));
                    if (base.metadata().image().brokers().size() > 1) {
                        disconnectClients(now, network);
                    }
                }))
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

    private void addMetrics(Metrics metrics, LogManager logs) {
        metrics.gauge(
                "klamm_broker_stalled",
                "1 while a loop, a request of the controller or every log directory makes no progress.",
                () -> isWholeBrokerStalled() ? 1 : 0);
        metrics.table(
                "klamm_log_dir_stalled",
                "1 while a file operation in a log directory makes no progress.",
                table -> logs.directoryWork()
                        .forEach(dir -> table.add(
                                dir.isStalled() ? 1 : 0, "dir", dir.path().toString())));
    }

    private void run(Consumer<Verdict> act) {
        try {
            while (!stopped.await(watchdog.tickMs(), MILLISECONDS)) {
                Verdict now = watchdog.onTick(Blocking.nowMs());
                act.accept(now);
                verdict = now;
                log.onVerdict(now);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            log.close();
        }
    }

    /**
     * A stuck loop cannot reject the requests queued on it, so their clients would wait for their own timeouts. They
     * are disconnected once, after the full stall timeout: by then leadership has moved, so they do not reconnect here.
     */
    private void disconnectClients(Verdict now, Network network) {
        List<Thread> alreadyHandled = longStuckLoops(verdict);
        longStuckLoops(now).stream()
                .filter(loop -> !alreadyHandled.contains(loop))
                .forEach(network::closeAllDespite);
    }

    private List<Thread> longStuckLoops(Verdict found) {
        return found.of(Kind.LOOP).stream()
                .filter(stall -> stall.forMs() >= timeoutMs)
                .flatMap(stall -> Stream.ofNullable(stall.thread()))
                .toList();
    }

    /** The controller is not told when a stall ends, since it keeps retrying the replicas that it knows are stalled. */
    private static void updateDirectoryStall(
            Verdict verdict, DirectoryExecutor directory, DataPlane data, Runnable tellController) {
        boolean stalled = verdict.of(Kind.DIRECTORY).stream()
                .anyMatch(stall -> stall.name().equals(directory.path().toString()));
        if (stalled != directory.isStalled()) {
            directory.setStalled(stalled);
            data.partitions().onStallsChanged();
            if (stalled) {
                tellController.run();
            }
        }
    }
}
