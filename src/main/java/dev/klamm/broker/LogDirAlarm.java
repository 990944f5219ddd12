package dev.klamm.broker;

import dev.klamm.config.StartupException;
import dev.klamm.partition.OfflineReport;
import dev.klamm.zookeeper.ZooKeeperClient;
import java.nio.file.Path;
import java.util.function.Consumer;

/** Tells the controller of each failed log directory, and gives the broker up when none is left. */
final class LogDirAlarm {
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
            base.loop()
                    .execute(() -> OfflineReport.send(
                            base.loop(), zooKeeper, base.identity().id()));
        } else {
            onNoneLeft.accept(new StartupException(
                    "The last log directory, " + directory + ", has failed.",
                    "Mend or replace the disk, then start the broker again."));
        }
    }
}
