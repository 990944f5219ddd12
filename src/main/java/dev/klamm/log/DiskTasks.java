package dev.klamm.log;

import dev.klamm.log.files.LogFiles;
import dev.klamm.log.io.BlockingExecutor;
import dev.klamm.log.io.IoStep;
import dev.klamm.log.io.IoTask;
import dev.klamm.log.segment.DamagedSegmentException;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.io.IOException;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** Runs one log's disk tasks on workers, and tracks the unfinished ones. It is used on the owner's thread. */
final class DiskTasks {
    private final BlockingExecutor disk;
    private final LogFiles files;
    private int unfinishedTasks;
    private @Nullable Promise<Void> whenDone;
    private boolean flushing;
    private @Nullable Promise<Void> nextFlush;

    DiskTasks(BlockingExecutor disk, LogFiles files) {
        this.disk = disk;
        this.files = files;
    }

    /** An I/O error takes the directory offline, and nothing is retried: a second fsync can falsely succeed. */
    <T> Future<T> run(IoTask<T> task) {
        if (whenDone != null && whenDone.future().isComplete()) {
            // The log is closed. Its files may be deleted or moved, which must not be taken for a disk failure.
            return Future.failedFuture(Errors.NOT_LEADER_OR_FOLLOWER.exception());
        }
        unfinishedTasks++;
        Promise<T> result = Promise.promise();
        disk.<T>run(() -> {
                    files.directory().requireOnline();
                    try {
                        return task.run();
                    } catch (DamagedSegmentException e) {
                        files.damage().suspect(e.baseOffset());
                        throw files.damage().refusal();
                    } catch (IOException e) {
                        files.directory().fail(e);
                        throw e;
                    }
                })
                .onComplete(outcome -> {
                    try {
                        result.handle(outcome); // Before the count drops, since a callback may start another task.
                    } finally {
                        if (--unfinishedTasks == 0 && whenDone != null) {
                            whenDone.tryComplete();
                        }
                    }
                });
        return result.future();
    }

    Future<Void> perform(IoStep step) {
        return run(() -> {
                    step.run();
                    return true;
                })
                .mapEmpty();
    }

    /** One flush runs at a time. All calls made while it runs share the next one. */
    Future<Void> flush() {
        Promise<Void> flushed = nextFlush == null ? Promise.promise() : nextFlush;
        nextFlush = flushed;
        startNextFlush();
        return flushed.future();
    }

    /** Completes once all tasks have ended, with success or not. From then on, new tasks are refused. */
    Future<Void> done() {
        if (whenDone == null) {
            whenDone = Promise.promise();
        }
        if (unfinishedTasks == 0) {
            whenDone.tryComplete();
        }
        return whenDone.future();
    }

    private void startNextFlush() {
        Promise<Void> waiting = nextFlush;
        if (flushing || waiting == null) {
            return;
        }
        flushing = true;
        nextFlush = null;
        perform(files::flush).onComplete(outcome -> {
            flushing = false;
            startNextFlush();
            waiting.handle(outcome);
        });
    }
}
