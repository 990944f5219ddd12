package dev.klamm.log;

import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.io.IOException;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** The work that one log has handed to workers. It is used on the owner's thread. */
final class Errands {
    private final Disk disk;
    private final LogDirectory directory;
    private int openCount;
    private @Nullable Promise<Void> whenDone;

    Errands(Disk disk, LogDirectory directory) {
        this.disk = disk;
        this.directory = directory;
    }

    /** An I/O error takes the directory offline. Nothing is tried again after that: a second fsync can lie. */
    <T> Future<T> run(IoTask<T> task) {
        if (whenDone != null && whenDone.future().isComplete()) {
            // The files may have been deleted or moved since, which must not pass for a fault of the disk.
            return Future.failedFuture(Errors.NOT_LEADER_OR_FOLLOWER.exception());
        }
        openCount++;
        Promise<T> result = Promise.promise();
        disk.<T>run(() -> {
                    directory.requireOnline();
                    try {
                        return task.run();
                    } catch (IOException e) {
                        directory.fail(e);
                        throw e;
                    }
                })
                .onComplete(outcome -> {
                    try {
                        result.handle(outcome); // First, since it may start the next errand.
                    } finally {
                        if (--openCount == 0 && whenDone != null) {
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

    /** Completes once no errand is open, however they ended. From then on, all are refused. */
    Future<Void> done() {
        if (whenDone == null) {
            whenDone = Promise.promise();
        }
        if (openCount == 0) {
            whenDone.tryComplete();
        }
        return whenDone.future();
    }
}
