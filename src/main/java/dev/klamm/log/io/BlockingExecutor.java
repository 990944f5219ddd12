package dev.klamm.log.io;

import io.vertx.core.Future;
import java.util.concurrent.Callable;

/** Runs work that may wait for a disk, away from the thread that owns a log. */
public interface BlockingExecutor {
    /** The future completes on the log's owner thread. Tasks may run concurrently and end in any order. */
    <T> Future<T> run(Callable<T> task);

    default Future<Void> perform(Runnable work) {
        return run(() -> {
                    work.run();
                    return true;
                })
                .mapEmpty();
    }
}
