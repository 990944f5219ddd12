package dev.klamm.controller.mirror;

import dev.klamm.zookeeper.ZooKeeperClient;
import dev.klamm.zookeeper.ZooKeeperException;
import dev.klamm.zookeeper.znode.Write;
import dev.klamm.zookeeper.znode.ZnodePaths;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.List;

/** Writes to ZooKeeper in batches, each of which succeeds only if no later controller has been elected. */
public record FencedWriter(ZooKeeperClient zookeeper, int epochVersion, Runnable onFenced) {
    /** Well under ZooKeeper's limit of a megabyte, and short enough not to hold up other sessions. */
    private static final int BATCH_BYTES = 256 * 1024;

    private static final int OVERHEAD_BYTES_PER_WRITE = 128;

    /**
     * Writes that are stored all together or not at all.
     *
     * @param onDoubt called if the batch failed, when they may or may not have been stored
     */
    public record Unit(List<Write> writes, Runnable onStored, Runnable onDoubt) {}

    /** Sends the units in order. Completes once each has had one of its callbacks, and fails if any is in doubt. */
    public Future<Void> write(List<Unit> units) {
        List<Future<Void>> batches = new ArrayList<>();
        int start = 0;
        int sizeBytes = 0;
        for (int i = 0; i < units.size(); i++) {
            int unitBytes = sizeBytes(units.get(i));
            if (i > start && sizeBytes + unitBytes > BATCH_BYTES) {
                batches.add(writeBatch(units.subList(start, i)));
                start = i;
                sizeBytes = 0;
            }
            sizeBytes += unitBytes;
        }
        if (start < units.size()) {
            batches.add(writeBatch(units.subList(start, units.size())));
        }
        return Future.join(batches).mapEmpty();
    }

    private Future<Void> writeBatch(List<Unit> units) {
        List<Write> writes = new ArrayList<>();
        writes.add(Write.check(ZnodePaths.CONTROLLER_EPOCH, epochVersion));
        units.forEach(unit -> writes.addAll(unit.writes()));
        return zookeeper.multi(writes).transform(outcome -> {
            if (outcome.succeeded()) {
                units.forEach(unit -> unit.onStored().run());
                return Future.succeededFuture();
            }
            units.forEach(unit -> unit.onDoubt().run());
            if (outcome.cause() instanceof ZooKeeperException failure && failure.operationIndex() == 0) {
                onFenced.run();
            }
            return Future.failedFuture(outcome.cause());
        });
    }

    private static int sizeBytes(Unit unit) {
        int sizeBytes = 0;
        for (Write write : unit.writes()) {
            sizeBytes += OVERHEAD_BYTES_PER_WRITE + write.path().length();
            if (write instanceof Write.Create create) {
                sizeBytes += create.data().length;
            } else if (write instanceof Write.SetData set) {
                sizeBytes += set.data().length;
            }
        }
        return sizeBytes;
    }
}
