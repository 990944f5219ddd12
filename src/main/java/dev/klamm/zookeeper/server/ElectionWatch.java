package dev.klamm.zookeeper.server;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/**
 * Interrupts an election that is held under an outdated membership. ZooKeeper ignores the votes of members that it does
 * not know, so such an election might never end. The thread that holds the election creates and closes this.
 */
final class ElectionWatch implements AutoCloseable {
    /** An ordinary election is over before the first check. */
    private static final long INTERVAL_MS = 1000;

    interface Check {
        boolean isOutdated() throws InterruptedException;
    }

    private final Thread elector = Thread.currentThread();
    private final CountDownLatch closed = new CountDownLatch(1);
    private boolean hasInterrupted;

    private ElectionWatch() {}

    static ElectionWatch start(Check check) {
        var watch = new ElectionWatch();
        var thread = new Thread(() -> watch.run(check), "klamm-zookeeper-election-watch");
        thread.setDaemon(true);
        thread.start();
        return watch;
    }

    synchronized boolean hasInterrupted() {
        return hasInterrupted;
    }

    /** Leaves no interrupt pending, which would close the next file that the thread writes. */
    @Override
    public synchronized void close() {
        closed.countDown();
        if (hasInterrupted) {
            var unused = Thread.interrupted();
        }
    }

    private void run(Check check) {
        try {
            while (!closed.await(INTERVAL_MS, TimeUnit.MILLISECONDS)) {
                if (check.isOutdated()) {
                    interruptUnlessClosed();
                    return;
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private synchronized void interruptUnlessClosed() {
        if (closed.getCount() > 0) {
            hasInterrupted = true;
            elector.interrupt();
        }
    }
}
