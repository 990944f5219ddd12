package dev.klamm.broker;

import dev.klamm.config.StartupException;
import dev.klamm.zookeeper.LogDirEventZnode;
import dev.klamm.zookeeper.Write;
import dev.klamm.zookeeper.Znodes;
import dev.klamm.zookeeper.ZooKeeperClient;
import dev.klamm.zookeeper.ZooKeeperException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells the controller of each failed log directory, and gives the broker up when none is left. */
final class LogDirAlarm {
    private static final Logger LOG = LoggerFactory.getLogger(LogDirAlarm.class);
    private static final long RETRY_MS = 500;

    private final Foundation base;
    private final ZooKeeperClient zooKeeper;
    private final Consumer<StartupException> onNoneLeft;

    private LogDirAlarm(Foundation base, Consumer<StartupException> onNoneLeft) {
        this.base = base;
        this.zooKeeper = base.zooKeeper(base.context());
        this.onNoneLeft = onNoneLeft;
    }

    static void install(Foundation base, Consumer<StartupException> onNoneLeft) {
        base.logs().onOffline(new LogDirAlarm(base, onNoneLeft)::onOffline);
    }

    private void onOffline(Path directory) {
        if (base.logs().hasOnlineDirectory()) {
            base.context().runOnContext(ignored -> report());
        } else {
            onNoneLeft.accept(new StartupException(
                    "The last log directory, " + directory + ", has failed.",
                    "Mend or replace the disk, then start the broker again."));
        }
    }

    /** A report that arrives twice does no harm. */
    private void report() {
        byte[] event = new LogDirEventZnode(base.identity().id()).toBytes();
        zooKeeper
                .multi(List.of(Write.createSequential(Znodes.LOG_DIR_EVENT_PREFIX, event)))
                .onFailure(failure -> {
                    if (ZooKeeperException.isTransient(failure)) {
                        base.vertx().setTimer(RETRY_MS, timer -> report());
                    } else {
                        LOG.error("Could not tell the controller of a failed log directory: {}", failure.getMessage());
                    }
                });
    }
}
