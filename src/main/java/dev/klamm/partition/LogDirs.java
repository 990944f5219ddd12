package dev.klamm.partition;

import dev.klamm.log.DirectoryStatus;
import dev.klamm.log.Disk;
import io.vertx.core.Future;
import java.util.List;

/** This broker's log directories, for those who administer them. Calls come from any loop, and complete on it. */
public final class LogDirs {
    private final Partitions partitions;
    private final StorageVerticle.Storage storage;

    public LogDirs(Partitions partitions, StorageVerticle.Storage storage) {
        this.partitions = partitions;
        this.storage = storage;
    }

    public Future<List<DirectoryStatus>> describe() {
        return disk().run(storage.store()::status);
    }

    /** Puts the logs' start offsets on disk, so that no crash brings deleted records back. */
    public Future<?> checkpoint() {
        return disk().run(() -> {
            storage.store().checkpoint();
            return true;
        });
    }

    private Disk disk() {
        return new StorageVerticle.Workers(storage.diskWorkers(), partitions.callerLoop());
    }
}
