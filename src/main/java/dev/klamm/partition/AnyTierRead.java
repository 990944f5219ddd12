package dev.klamm.partition;

import dev.klamm.log.Log;
import dev.klamm.log.io.LogSlice;
import io.vertx.core.Future;
import org.jspecify.annotations.Nullable;

/**
 * One read of committed batches from whichever tier has them, for the broker's own use.
 *
 * @param startOffset the offset that was asked for, or a later one if those before it are gone
 * @param slice null if nothing can be read there now. The caller releases it.
 */
public record AnyTierRead(long startOffset, @Nullable LogSlice slice) {
    /** To be called on the replica's loop. */
    public static Future<AnyTierRead> of(Replica replica, long offset, int maxBytes) {
        long kept = Math.max(offset, replica.startOffset());
        ReplicaTiering tiering = replica.tiering();
        if (tiering != null && tiering.isRemote(kept)) {
            return tiering.remote().read(kept, maxBytes).map(found -> new AnyTierRead(kept, found.slice()));
        }
        Log log = replica.log();
        long local = Math.max(kept, log.startOffset());
        if (local >= log.highWatermark()) {
            return Future.succeededFuture(new AnyTierRead(local, null));
        }
        return replica.diskWaiters()
                .await(log.read(local, log.highWatermark(), maxBytes), LogSlice::release)
                .transform(read -> read.succeeded()
                        ? Future.succeededFuture(new AnyTierRead(local, read.result()))
                        : Future.failedFuture(replica.asRefusal(read.cause())));
    }
}
