package dev.klamm.controller.mirror;

import io.vertx.core.Future;
import java.util.function.Supplier;

/** Whether one part of the mirror must be read again: at first, after a change, and after a failed read. */
final class StaleFlag {
    private boolean stale = true;

    void markStale() {
        stale = true;
    }

    /** A change during the read leaves the flag set, for another read. */
    Future<Void> readIfStale(Supplier<Future<?>> read) {
        if (!stale) {
            return Future.succeededFuture();
        }
        stale = false;
        return read.get().andThen(outcome -> stale |= outcome.failed()).mapEmpty();
    }
}
