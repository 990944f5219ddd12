package dev.klamm.controller.mirror;

import io.vertx.core.Future;

/** Reads one part of ZooKeeper when it is stale: at first, after a change, and after a failed read. */
public abstract class MirrorReader {
    private boolean stale = true;

    public final void markStale() {
        stale = true;
    }

    /** Reads if stale. A change during the read makes it stale again. */
    public final Future<Void> refresh() {
        if (!stale) {
            return Future.succeededFuture();
        }
        stale = false;
        return read().andThen(outcome -> stale |= outcome.failed()).mapEmpty();
    }

    abstract Future<?> read();
}
