package dev.klamm.partition.storage;

import dev.klamm.config.LiveConfig;
import dev.klamm.config.Settings;
import dev.klamm.log.dir.LogDirStatus;
import dev.klamm.log.dir.LogMove;
import dev.klamm.log.io.BlockingExecutor;
import dev.klamm.loop.Loop;
import dev.klamm.metadata.MetadataCache;
import dev.klamm.partition.BrokerContext;
import dev.klamm.partition.Partitions;
import dev.klamm.partition.throttle.ByteRateThrottle;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.List;
import org.apache.kafka.common.TopicPartition;

/**
 * Describes this broker's log directories, and moves logs between them, one at a time and at the allowed rate. Calls
 * come from any loop, and complete on it. The moves and their state belong to one loop.
 */
public final class LogDirAdmin {
    /** How much a move copies in one step. Retention and truncation wait until the step's fsync is done. */
    private static final int STEP_BYTES = 8 << 20;

    private static final int SMALLEST_STEP_BYTES = 4096;

    /** A throttled move checks this often whether the rate was raised. */
    private static final long LONGEST_PAUSE_MS = 200;

    private final Loop loop;
    private final MetadataCache metadata;
    private final Partitions partitions;
    private final StorageVerticle.Storage storage;
    private final ByteRateThrottle throttle;
    private Future<?> currentMove = Future.succeededFuture();
    private boolean stopped;

    /** To be built on the loop, which then drives the moves, first those left unfinished before the restart. */
    public LogDirAdmin(Loop loop, BrokerContext broker, Partitions partitions, StorageVerticle.Storage storage) {
        this.loop = loop;
        this.metadata = broker.metadata();
        this.partitions = partitions;
        this.storage = storage;
        LiveConfig config = broker.config().live();
        this.throttle = new ByteRateThrottle(() -> config.get(Settings.REPLICA_ALTER_LOG_DIRS_IO_MAX_BYTES_PER_SECOND));
        startNextMove();
    }

    public Future<List<LogDirStatus>> describe() {
        return diskFor(partitions.callerLoop()).run(storage.store()::status);
    }

    /** Completes once the move has begun. A move to the log's current directory cancels a move to another. */
    public Future<Void> move(TopicPartition partition, String directory) {
        boolean exists = metadata.image().partition(partition.topic(), partition.partition()) != null;
        return diskFor(partitions.callerLoop())
                .perform(() -> storage.store().moves().begin(partition, directory, exists))
                .onSuccess(begun -> loop.execute(this::startNextMove));
    }

    /** Puts the logs' start offsets on disk, so that no crash brings deleted records back. */
    public Future<Void> checkpoint() {
        return diskFor(partitions.callerLoop()).perform(storage.store()::checkpoint);
    }

    /** Completes once no move touches a log. Unfinished ones keep their folders, for the next start to resume. */
    public Future<Void> stop() {
        return partitions.callerLoop().ask(loop, () -> {
            stopped = true;
            return currentMove.otherwiseEmpty().mapEmpty();
        });
    }

    private void startNextMove() {
        if (currentMove.isComplete() && !stopped) {
            storage.store().moves().next().ifPresent(move -> {
                currentMove = runMove(move)
                        .recover(cause -> stopped
                                ? Future.succeededFuture()
                                : diskFor(loop).perform(() -> move.abandon(cause)));
                currentMove.onComplete(done -> loop.execute(this::startNextMove));
            });
        }
    }

    /** Appends wait during the last step, so the slow work comes before it: the copying, and the source's flush. */
    private Future<Void> runMove(LogMove move) {
        return catchUp(move)
                .compose(copied -> partitions.withReplica(
                        move.partition(),
                        replica -> replica.queue()
                                .exclusively(() ->
                                        Future.succeededFuture(replica.log().flush()))
                                .compose(flush -> flush)))
                .compose(flushed -> catchUp(move))
                .compose(copied -> partitions.withManager(move.partition(), manager -> manager.finishMove(move)));
    }

    private Future<Void> catchUp(LogMove move) {
        Promise<Void> caughtUp = Promise.promise();
        step(move, caughtUp);
        return caughtUp.future();
    }

    private void step(LogMove move, Promise<Void> caughtUp) {
        if (stopped || move.isOver()) {
            caughtUp.fail("The move was cancelled.");
            return;
        }
        long waitMs = throttle.waitMs(loop.nowMs());
        if (waitMs > 0) {
            loop.schedule(Math.min(waitMs, LONGEST_PAUSE_MS), () -> step(move, caughtUp));
            return;
        }
        int stepBytes = Math.max(SMALLEST_STEP_BYTES, throttle.limit(STEP_BYTES));
        diskFor(loop)
                .run(() -> move.copySome(stepBytes))
                .onFailure(caughtUp::fail)
                .onSuccess(copiedBytes -> {
                    throttle.charge(copiedBytes, loop.nowMs());
                    if (move.isCaughtUp()) {
                        caughtUp.complete();
                    } else {
                        step(move, caughtUp);
                    }
                });
    }

    private BlockingExecutor diskFor(Loop owner) {
        return new StorageVerticle.Workers(storage.diskWorkers(), owner);
    }
}
