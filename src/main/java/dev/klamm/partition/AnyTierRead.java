package dev.klamm.partition;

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
        long from = tiering != null && tiering.isRemote(kept)
                ? kept
                : Math.max(kept, replica.log().startOffset());
        return from >= replica.log().highWatermark()
                ? Future.succeededFuture(new AnyTierRead(from, null))
                : LeaderLog.read(replica, from, maxBytes, false)
                        .map(found -> new AnyTierRead(from, found == null ? null : found.slice()));
    }
}
