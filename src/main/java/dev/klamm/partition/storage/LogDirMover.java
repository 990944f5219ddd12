package dev.klamm.partition.storage;

import dev.klamm.config.LiveConfig;
import dev.klamm.config.Settings;
import dev.klamm.log.dir.LogMove;
import dev.klamm.log.dir.LogMoves;
import dev.klamm.log.io.BlockingExecutor;
import dev.klamm.loop.Loop;
import dev.klamm.partition.Partitions;
import dev.klamm.partition.throttle.ByteRateThrottle;
import io.vertx.core.Future;
import io.vertx.core.Promise;

/** Runs the moves between this broker's log directories, one at a time and at the allowed rate, on one loop. */
final class LogDirMover {
    /** Each step ends with an fsync, and keeps retention and truncation waiting until then. */
    private static final int STEP_BYTES = 8 << 20;

    private static final int SMALLEST_STEP_BYTES = 4096;

    /** A throttled move checks this often whether the rate was raised. */
    private static final long LONGEST_PAUSE_MS = 200;

    private final Loop loop;
    private final BlockingExecutor disk;
    private final LogMoves moves;
    private final Partitions partitions;
    private final ByteRateThrottle throttle;
    private Future<?> current = Future.succeededFuture();
    private boolean stopped;

    LogDirMover(Loop loop, BlockingExecutor disk, LogMoves moves, Partitions partitions, LiveConfig config) {
        this.loop = loop;
        this.disk = disk;
        this.moves = moves;
        this.partitions = partitions;
        this.throttle = new ByteRateThrottle(() -> config.get(Settings.REPLICA_ALTER_LOG_DIRS_IO_MAX_BYTES_PER_SECOND));
    }

    void wake() {
        if (current.isComplete() && !stopped) {
            moves.next().ifPresent(move -> {
                current =
                        runMove(move).recover(failure -> stopped ? Future.succeededFuture() : abandon(move, failure));
                current.onComplete(done -> loop.execute(this::wake));
            });
        }
    }

    /** Unfinished moves keep their folders, by which the next start finds them. */
    Future<Void> stop() {
        stopped = true;
        return current.otherwiseEmpty().mapEmpty();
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
            caughtUp.fail("The move was called off.");
            return;
        }
        long waitMs = throttle.waitMs(loop.nowMs());
        if (waitMs > 0) {
            loop.schedule(Math.min(waitMs, LONGEST_PAUSE_MS), () -> step(move, caughtUp));
            return;
        }
        int stepBytes = Math.max(SMALLEST_STEP_BYTES, throttle.limit(STEP_BYTES));
        disk.run(() -> move.copySome(stepBytes)).onFailure(caughtUp::fail).onSuccess(copiedBytes -> {
            throttle.charge(copiedBytes, loop.nowMs());
            if (move.isCaughtUp()) {
                caughtUp.complete();
            } else {
                step(move, caughtUp);
            }
        });
    }

    private Future<Void> abandon(LogMove move, Throwable cause) {
        return disk.perform(() -> move.abandon(cause));
    }
}
