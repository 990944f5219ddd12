package dev.klamm.partition;

import dev.klamm.log.Log;
import dev.klamm.log.files.EpochEnd;
import dev.klamm.log.files.LogFiles;
import dev.klamm.log.files.OffsetSpan;
import dev.klamm.partition.isr.Leadership;
import dev.klamm.protocol.ReadReplica;
import dev.klamm.protocol.ReadReplica.LogState;
import dev.klamm.protocol.ReadReplica.Response;
import dev.klamm.record.Batches;
import io.vertx.core.Future;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.utils.Utils;

/** Serves {@link ReadReplica}, on the replica's loop. */
public final class ReplicaCopies {
    /** Also how much a follower's report of a damaged batch has checked, so it is above the default size of a fetch. */
    private static final int MAX_BYTES = 4 << 20;

    private ReplicaCopies() {}

    /** The replica needs no role, so that a partition with no leader can be repaired too. */
    public static Future<Response> read(Replica replica, ReadReplica.Request request) {
        replica.checkEpoch(AppendRequest.ANY_EPOCH);
        Log log = replica.log();
        if (!log.topicId().equals(request.topicId())) {
            throw Errors.INCONSISTENT_TOPIC_ID.exception();
        }
        LogFiles files = log.integrity().files();
        // Taken before the read and the purged offset after it, so that a compaction in between overstates neither.
        long cleanedOffset = Math.max(files.cleanedOffset(), files.purgedOffset());
        long offset = request.offset();
        OffsetSpan damage = files.damage().firstAfter(offset);
        long limit = Math.min(
                Math.min(request.limitOffset(), log.endOffset()),
                damage == null ? Long.MAX_VALUE : damage.startOffset());
        if (offset < log.startOffset() || offset >= limit) {
            long afterDamage = damage == null ? Long.MAX_VALUE : damage.endOffset();
            return Future.succeededFuture(new Response(
                    Errors.NONE.code(),
                    stateOf(replica, request.leaderEpoch(), cleanedOffset),
                    new byte[0],
                    offset,
                    offset < log.startOffset() ? log.startOffset() : afterDamage));
        }
        return replica.watchRead(log.integrity()
                        .copyIntact(offset, limit, MAX_BYTES, log.config().compacts()))
                .map(batches -> new Response(
                        Errors.NONE.code(),
                        stateOf(replica, request.leaderEpoch(), cleanedOffset),
                        Utils.toArray(batches),
                        batches.hasRemaining() ? Batches.endOffset(batches) : limit,
                        offset));
    }

    private static LogState stateOf(Replica replica, int leaderEpoch, long cleanedOffset) {
        Log log = replica.log();
        EpochEnd shared = log.endOf(Math.min(leaderEpoch, log.epochAt(log.endOffset())));
        Leadership leadership = replica.leadership();
        return new LogState(
                leadership == null ? EpochEnd.NO_EPOCH : leadership.leaderEpoch(),
                !log.integrity().files().damage().isEmpty(),
                shared.epoch(),
                shared.endOffset(),
                log.highWatermark(),
                cleanedOffset,
                log.purgedOffset());
    }
}
