package dev.klamm.partition.storage;

import dev.klamm.log.dir.LogDirStatus;
import dev.klamm.log.io.BlockingExecutor;
import dev.klamm.loop.Loop;
import dev.klamm.metadata.MetadataCache;
import dev.klamm.partition.BrokerContext;
import dev.klamm.partition.Partitions;
import io.vertx.core.Future;
import java.util.List;
import org.apache.kafka.common.TopicPartition;

/**
 * Describes this broker's log directories, and moves logs between them, one at a time and at the allowed rate. Calls
 * come from any loop, and complete on it. The moves and their state belong to one loop.
 */
public final class LogDirAdmin {
    private final Loop loop;
    private final MetadataCache metadata;
    private final Partitions partitions;
    private final StorageVerticle.Storage storage;
    private final LogDirMover mover;

    /** To be built on the loop, which then drives the moves, first those left unfinished before the restart. */
    public LogDirAdmin(Loop loop, BrokerContext broker, Partitions partitions, StorageVerticle.Storage storage) {
        this.loop = loop;
        this.metadata = broker.metadata();
        this.partitions = partitions;
        this.storage = storage;
        this.mover = new LogDirMover(
                loop,
                diskFor(loop),
                storage.store().moves(),
                partitions,
                broker.config().live());
        mover.wake();
    }

    public Future<List<LogDirStatus>> describe() {
        return diskFor(partitions.callerLoop()).run(storage.store()::status);
    }

    /** Completes once the move has begun. A move to the log's current directory cancels a move to another. */
    public Future<Void> move(TopicPartition partition, String directory) {
        boolean exists = metadata.image().partition(partition.topic(), partition.partition()) != null;
        return diskFor(partitions.callerLoop())
                .perform(() -> storage.store().moves().begin(partition, directory, exists))
                .onSuccess(begun -> loop.execute(mover::wake));
    }

    /** Puts the logs' start offsets on disk, so that no crash brings deleted records back. */
    public Future<Void> checkpoint() {
        return diskFor(partitions.callerLoop()).perform(storage.store()::checkpoint);
    }

    /** Completes once no move touches a log any more. */
    public Future<Void> stop() {
        return partitions.callerLoop().ask(loop, mover::stop);
    }

    private BlockingExecutor diskFor(Loop owner) {
        return new StorageVerticle.Workers(storage.diskWorkers(), owner);
    }
}
