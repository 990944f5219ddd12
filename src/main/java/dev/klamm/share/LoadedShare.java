package dev.klamm.share;

import dev.klamm.loop.GuardedLoop;
import dev.klamm.partition.LeaderLog;
import dev.klamm.share.delivery.Acknowledgement;
import dev.klamm.share.delivery.AcquiredRange;
import dev.klamm.share.delivery.Acquisition;
import dev.klamm.share.delivery.DeliveryRules;
import dev.klamm.share.delivery.InFlightRecords;
import dev.klamm.share.state.ShareKey;
import io.vertx.core.Future;
import java.io.IOException;
import java.util.List;
import java.util.function.BiFunction;
import org.apache.kafka.common.TopicIdPartition;
import org.apache.kafka.common.errors.ApiException;
import org.jspecify.annotations.Nullable;

/** Connects a share partition's state machine with the log, the clock, the share coordinator and the dead-letter topic. */
final class LoadedShare {
    private final String groupId;
    private final TopicIdPartition partition;
    private final InFlightRecords records;
    private final LeaderLog log;
    private final ShareContext context;
    private final StateWriter writer;
    private final DeadLetterRelay deadLetters;
    private final BatchSupply supply;
    private final Alarm alarm;
    private long countedRecords;

    /** {@code onChange} runs whenever something here has changed by itself. */
    LoadedShare(
            ShareKey key,
            TopicIdPartition partition,
            InFlightRecords records,
            LeaderLog log,
            ShareContext context,
            GuardedLoop loop,
            Runnable onChange) {
        this.groupId = key.groupId();
        this.partition = partition;
        this.records = records;
        this.log = log;
        this.context = context;
        writer = new StateWriter(
                records, log::leaderEpoch, update -> context.store().write(key, update), key, loop, onChange);
        deadLetters = new DeadLetterRelay(groupId, partition, records, writer, context.deadLetters(), loop, onChange);
        supply = new BatchSupply(log, loop, onChange);
        alarm = new Alarm(loop, onChange);
    }

    int stateEpoch() {
        return records.stateEpoch();
    }

    boolean isFenced() {
        return writer.isFenced();
    }

    /** Whether dropping it would end a lock, or work that is going well. */
    boolean isBusy() {
        boolean relays = records.archivingCount() > 0 && deadLetters.failure() == null;
        return records.heldCount() > 0 || (!writer.isFailing() && (relays || !writer.isIdle()));
    }

    /** Applies what time and retention have done. */
    void catchUp() {
        if (context.loop().nowMs() >= records.nextExpiryMs()) {
            records.expireLocks(rules(), context.loop().nowMs());
        }
        records.onLogStart(log.startOffset());
    }

    /** Starts the work that the changes so far call for. */
    void settle() {
        deadLetters.relay();
        writer.flush();
        alarm.ringBy(Math.min(
                records.nextExpiryMs(), writer.isIdle() ? writer.lease().renewalMs() : Long.MAX_VALUE));
        context.limits().addRecords(records.deliveredCount() - countedRecords);
        countedRecords = records.deliveredCount();
    }

    /** Throws if the acknowledgements are refused. */
    Future<Void> acknowledge(String memberId, List<Acknowledgement> batches) {
        records.acknowledge(memberId, batches, rules(), context.loop().nowMs());
        return writer.whenStored();
    }

    Future<Void> whenStored() {
        return writer.whenStored();
    }

    void releaseAllOf(String memberId) {
        records.releaseAllOf(memberId, rules());
    }

    /** Differs from an earlier one if more may be available than then. */
    List<Long> availability() {
        return List.of(records.nextOffset(rules()), log.visibleEnd(context.readsCommitted(groupId)));
    }

    /** Null while there is nothing to deliver. Otherwise it answers one demand, if that comes at once. */
    @Nullable
    BiFunction<String, Demand, Offer> prepare() {
        DeliveryRules rules = rules();
        long offset = records.nextOffset(rules);
        BatchRun run = writer.isFailing() ? null : supply.from(offset, context.readsCommitted(groupId));
        writer.lease().setWanted(run != null);
        if (run == null || !writer.lease().isHeld(context.loop().nowMs())) {
            return null;
        }
        return (memberId, demand) -> {
            supply.onUsed();
            return demand.onlyMeasures()
                    ? new Offer.Measured(supply.isFull() ? Integer.MAX_VALUE : run.remainingBytes())
                    : acquire(run, offset, memberId, demand, rules);
        };
    }

    private Offer acquire(BatchRun run, long offset, String memberId, Demand demand, DeliveryRules rules) {
        boolean alone = records.isNextAlone(rules);
        if (alone && demand.hasRecords()) {
            return new Offer.Deferred();
        }
        Acquisition acquisition = records.beginAcquisition(demand.limits(), rules);
        context.headers().begin(demand.limits().maxRecords());
        BatchRun.Cut cut;
        try {
            cut = run.offerTo(acquisition, offset, demand.maxBytes(), !demand.hasRecords(), context.headers());
        } catch (IOException | ApiException e) {
            supply.onFailure(e);
            return new Offer.Nothing();
        }
        List<AcquiredRange> ranges =
                records.lock(acquisition, memberId, context.loop().nowMs() + demand.lockDurationMs());
        if (cut != null) {
            writer.lease().setWanted(false);
            return new Offer.Acquired(run.take(cut), ranges, alone);
        }
        return demand.hasRecords() && run.mayHold(offset) ? new Offer.Deferred() : new Offer.Nothing();
    }

    @Nullable
    ApiException takeReadFailure() {
        return supply.takeFailure();
    }

    SharePartitionStatus status() {
        return new SharePartitionStatus(
                groupId,
                partition,
                records.startOffset(),
                records.heldCount(),
                records.archivingCount(),
                deadLetters.failure(),
                records.totals(),
                records.stateEpoch(),
                records.finishedCount(),
                records.deliveredCount() >= rules().maxRecordLocks(),
                records.exhaustedCount(),
                records.deletedUndeliveredCount(),
                writer.failure());
    }

    void close() {
        alarm.cancel();
        supply.close();
        writer.close();
        context.limits().addRecords(-countedRecords);
        countedRecords = 0;
    }

    private DeliveryRules rules() {
        return context.rulesOf(groupId);
    }
}
