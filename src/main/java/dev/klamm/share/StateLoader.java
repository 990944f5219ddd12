package dev.klamm.share;

import dev.klamm.config.PerGroupSettings;
import dev.klamm.config.ShareOffsetReset;
import dev.klamm.loop.Loop;
import dev.klamm.partition.LeaderLog;
import dev.klamm.share.delivery.InFlightRecords;
import dev.klamm.share.state.ShareKey;
import dev.klamm.share.state.ShareState;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.Optional;
import org.apache.kafka.common.protocol.Errors;

/** Reads a share partition's state, and fits it to the leader's log. */
final class StateLoader {
    private StateLoader() {}

    /** Empty if the group has no state for the partition. A start offset that was chosen or lowered here is stored first. */
    static Future<Optional<InFlightRecords>> load(ShareKey key, LeaderLog log, ShareContext context) {
        int leaderEpoch = log.leaderEpoch();
        return context.store().read(key, leaderEpoch).compose(found -> {
            if (found.isEmpty()) {
                return Future.succeededFuture(Optional.empty());
            }
            ShareState stored = found.get();
            return awaitFormerLeader(stored, leaderEpoch, context.loop())
                    .compose(waited -> firstOffset(key.groupId(), stored, log, context))
                    .compose(firstOffset -> {
                        if (!log.isStillLed()) {
                            throw Errors.NOT_LEADER_OR_FOLLOWER.exception(); // The log may have been truncated since.
                        }
                        var records = new InFlightRecords(
                                stored, firstOffset, log.endOf(stored.writtenEpoch()), context.rulesOf(key.groupId()));
                        return records.hasUpdate()
                                ? context.store()
                                        .write(key, records.takeUpdate(log.leaderEpoch()))
                                        .map(Optional.of(records))
                                : Future.succeededFuture(Optional.of(records));
                    });
        });
    }

    /** Only a leader that has written can hold a {@link DeliveryLease}. Nothing is written before that has ended. */
    private static Future<Void> awaitFormerLeader(ShareState stored, int leaderEpoch, Loop loop) {
        return stored.writtenEpoch() < 0 || stored.writtenEpoch() == leaderEpoch
                ? Future.succeededFuture()
                : Future.future(ended -> loop.schedule(DeliveryLease.DURATION_MS, ended::complete));
    }

    private static Future<Long> firstOffset(String groupId, ShareState stored, LeaderLog log, ShareContext context) {
        if (stored.startOffset() != ShareState.NO_OFFSET) {
            return Future.succeededFuture(stored.startOffset());
        }
        ShareOffsetReset reset = context.settings().get(groupId, PerGroupSettings.SHARE_AUTO_OFFSET_RESET);
        boolean committed = context.readsCommitted(groupId);
        Duration age = reset.age();
        if (age == null) {
            return Future.succeededFuture(
                    reset.equals(ShareOffsetReset.LATEST) ? log.visibleEnd(committed) : log.startOffset());
        }
        Duration sinceEpoch = Duration.ofMillis(context.loop().wallClockMs()).minus(age);
        return log.offsetAt(sinceEpoch.isNegative() ? 0 : sinceEpoch.toMillis(), committed);
    }
}
