package dev.klamm.zookeeper.server;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.SYNC;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.klamm.loop.Backoff;
import dev.klamm.loop.FaultLog;
import dev.klamm.zookeeper.auth.ZooKeeperSecurity;
import dev.klamm.zookeeper.server.EmbeddedZooKeeper.Server;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.zookeeper.server.persistence.FileTxnSnapLog;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Stops the embedded server after a fatal error, and opens a new one from its files until that works. ZooKeeper would
 * end the process instead, but reads and writes of records go on without it. The new server starts as after a restart,
 * so the rules of {@link VotingEligibility} apply again. One thread does all of it.
 */
final class ServerSupervisor {
    private static final Logger LOG = LoggerFactory.getLogger(ServerSupervisor.class);
    /** The first backoff before reopening, and also the interval for polling whether the new server serves. */
    private static final long FIRST_PAUSE_MS = 100;

    private static final long LONGEST_PAUSE_MS = 3000;
    /** After a server has run this long, the backoff for reopening it starts over. */
    private static final long STABLE_NANOS = TimeUnit.SECONDS.toNanos(30);

    private static final long STOP_TIMEOUT_MS = 15_000;
    /** The size of ZooKeeper's largest transaction. */
    private static final int DISK_PROBE_BYTES = 1 << 20;

    interface Starter {
        Server start(FileTxnSnapLog files, ServerCnxnFactory port, ServerFailure failure) throws IOException;
    }

    private record Run(Server server, DurableTxnSnapLog files, ServerFailure failure, long startedNanos) {}

    private final Path directory;
    private final InetSocketAddress address;
    private final ZooKeeperSecurity security;
    private final Starter starter;
    private final KeyStoreWatcher stores = new KeyStoreWatcher();
    private final FaultLog faults = new FaultLog(LOG);
    /** Released by a failure and by {@link #stop}. */
    private final Semaphore wakeUps = new Semaphore(0);

    private final Thread thread = new Thread(this::supervise, "klamm-zookeeper-supervisor");
    private volatile Run run;
    private volatile @Nullable String fault;
    private volatile boolean stopping;
    private final Backoff backoff = new Backoff(FIRST_PAUSE_MS, LONGEST_PAUSE_MS);

    private ServerSupervisor(Path directory, InetSocketAddress wanted, ZooKeeperSecurity security, Starter starter)
            throws IOException {
        this.directory = directory;
        this.security = security;
        this.starter = starter;
        var failure = new ServerFailure(wakeUps::release);
        ServerCnxnFactory port = ClientPort.bind(wanted, security);
        this.run = open(directory, starter, port, failure);
        // A port with TLS is bound only when its server starts.
        this.address = new InetSocketAddress(wanted.getAddress(), port.getLocalPort());
    }

    /** Throws if the first server cannot be opened. With port 0, all servers use the port that the first one gets. */
    static ServerSupervisor start(
            Path directory, InetSocketAddress address, ZooKeeperSecurity security, Starter starter) throws IOException {
        var supervisor = new ServerSupervisor(directory, address, security, starter);
        supervisor.thread.setDaemon(true);
        supervisor.thread.start();
        return supervisor;
    }

    InetSocketAddress address() {
        return address;
    }

    boolean isServing() {
        Run now = run;
        return now.failure().cause().isEmpty() && now.server().isServing();
    }

    Optional<String> fault() {
        return Optional.ofNullable(fault);
    }

    Optional<String> warning() {
        return run.server().warning();
    }

    void stop() {
        stopping = true;
        wakeUps.release();
        try {
            thread.join(STOP_TIMEOUT_MS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private static Run open(Path directory, Starter starter, ServerCnxnFactory port, ServerFailure failure)
            throws IOException {
        DurableTxnSnapLog files = null;
        try {
            var opened = new DurableTxnSnapLog(directory.toFile(), failure);
            files = opened;
            Server server = failure.owningThreadsOf(() -> starter.start(opened, port, failure));
            return new Run(server, opened, failure, System.nanoTime());
        } catch (IOException | RuntimeException e) {
            port.shutdown();
            if (files != null && failure.cause().isPresent()) {
                discardIfPossible(files);
            }
            throw e;
        }
    }

    private void supervise() {
        while (!stopping) {
            Optional<String> cause = run.failure().cause();
            if (cause.isPresent()) {
                reportFault(cause.get());
                stopServer();
                if (!reopen()) {
                    return;
                }
            } else if (fault == null && security.hasTls()) {
                stores.check(run.server());
                pause(KeyStoreWatcher.INTERVAL_MS);
            } else if (fault == null) {
                wakeUps.acquireUninterruptibly();
            } else if (isServing()) {
                fault = null;
                faults.ended(directory, "The embedded ZooKeeper serves again.");
            } else {
                pause(FIRST_PAUSE_MS);
            }
        }
        stopServer();
    }

    private void stopServer() {
        try {
            run.server().stop();
        } catch (RuntimeException e) {
            LOG.error("The embedded ZooKeeper did not stop cleanly.", e);
        }
        if (run.failure().cause().isPresent()) {
            discardIfPossible(run.files());
        }
    }

    /** Returns false if the broker stops first. */
    private boolean reopen() {
        if (System.nanoTime() - run.startedNanos() > STABLE_NANOS) {
            backoff.reset();
        }
        wakeUps.drainPermits();
        while (!stopping) {
            pause(backoff.nextMs());
            try {
                if (!stopping) {
                    run.files().discardUnfinished();
                    requireUsableDisk();
                    run = open(
                            directory,
                            starter,
                            ClientPort.bind(address, security),
                            new ServerFailure(wakeUps::release));
                    return true;
                }
            } catch (IOException | RuntimeException e) {
                reportFault(e.toString());
                wakeUps.drainPermits();
            }
        }
        return false;
    }

    /**
     * If the disk is gone, ZooKeeper would start anew in the empty directory. The write is tested because a member
     * needs no write to join an election, which it might win only to fail again.
     */
    private void requireUsableDisk() throws IOException {
        Path data = run.files().getSnapDir().toPath();
        if (run.files().findNRecentSnapshots(1).isEmpty()) {
            throw new IOException("its files are missing");
        }
        Files.write(data.resolve("probe"), new byte[DISK_PROBE_BYTES], CREATE, WRITE, SYNC, DELETE_ON_CLOSE);
    }

    private static void discardIfPossible(DurableTxnSnapLog files) {
        try {
            files.discardUnfinished();
        } catch (IOException e) {
            LOG.debug("Could not discard ZooKeeper's unfinished writes: {}", e.toString());
        }
    }

    private void reportFault(String cause) {
        String text = "has stopped (" + cause + "). Free space in " + directory
                + " or fix its disk, and it reopens by itself. Do not put an older copy in its place.";
        fault = text;
        faults.error(directory, "The embedded ZooKeeper {}", text);
    }

    private void pause(long durationMs) {
        try {
            var unused = wakeUps.tryAcquire(durationMs, TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            stopping = true;
        }
    }
}
