package dev.klamm.zookeeper.server;

import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Timer;
import java.util.TimerTask;
import org.apache.zookeeper.server.PurgeTxnLog;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Deletes the embedded server's old snapshots and logs. ZooKeeper's own timer would first do so during the start. */
final class SnapshotPurger extends TimerTask {
    private static final Logger LOG = LoggerFactory.getLogger(SnapshotPurger.class);
    private static final int SNAPSHOTS_KEPT = 3;
    private static final long FIRST_DELAY_MS = 10_000;
    private static final long INTERVAL_MS = 3_600_000;

    private final Timer timer = new Timer("klamm-zookeeper-purge", true);
    private final File directory;

    private SnapshotPurger(File directory) {
        this.directory = directory;
    }

    static SnapshotPurger start(Path directory) {
        var purger = new SnapshotPurger(directory.toFile());
        purger.timer.schedule(purger, FIRST_DELAY_MS, INTERVAL_MS);
        return purger;
    }

    @Override
    public void run() {
        if (!new File(directory, "version-2").isDirectory()) {
            return; // ZooKeeper would create it, and a member whose disk is gone would go on in an empty directory.
        }
        try {
            PurgeTxnLog.purge(directory, directory, SNAPSHOTS_KEPT);
        } catch (IOException | RuntimeException e) {
            LOG.warn("Could not delete ZooKeeper's old files in {}: {}", directory, e.toString());
        }
    }

    void stop() {
        timer.cancel();
    }
}
