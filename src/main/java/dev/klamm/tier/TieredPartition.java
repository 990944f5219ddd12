package dev.klamm.tier;

import dev.klamm.log.ClosedSegment;
import dev.klamm.log.CommittedSlice;
import dev.klamm.log.Log;
import dev.klamm.log.TimestampedOffset;
import dev.klamm.log.files.EpochEnd;
import dev.klamm.log.files.ResumePoint;
import dev.klamm.loop.FaultLog;
import dev.klamm.loop.Loop;
import dev.klamm.partition.RemoteLog;
import dev.klamm.zookeeper.ZooKeeperClient;
import io.vertx.core.Future;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.kafka.common.errors.KafkaStorageException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The remote tier of one replica, on its loop. A leader runs one job at a time: an upload or a retention round.
 *
 * <p>Two rules keep an old and a new leader from harming each other. An object counts only once the head names it, and
 * only the current leader can write the head. And a leader deletes only objects of its own term or earlier ones that
 * its manifest does not name: no later manifest can name those, so this is safe even if it lost its leadership long
 * ago.
 */
final class TieredPartition implements RemoteLog {
    private static final Logger LOG = LoggerFactory.getLogger(TieredPartition.class);
    private static final FaultLog FAULTS = new FaultLog(LOG);
    private static final long LONGEST_RETRY_MS = 5_000;
    private static final long SHORTEST_ROUND_MS = 100;
    private static final int NOT_LEADING = -1;
    private static final long NO_TERM = -1;

    private final TierContext tier;
    private final Loop loop;
    private final Supplier<Log> local;
    private final RemoteLogHeadStore znode;

    private @Nullable RemoteLogHead head;
    private int leaderEpoch = NOT_LEADING;
    /** The term in which {@link #head} is known to be what ZooKeeper holds. */
    private long term = NO_TERM;

    /** The look-up of the epoch at {@link #firstEpochOffset}. It is kept outside the cache, to survive an outage. */
    private Future<Integer> firstEpoch = Future.succeededFuture(EpochEnd.NO_EPOCH);

    private long firstEpochOffset = -1;

    private boolean busy;
    /** Whether a job failed in this round. Idle jobs succeed, so only a whole round shows that a fault is over. */
    private boolean failedInPart;

    private boolean hasLeftovers;
    private long retryAtMs = Long.MIN_VALUE;
    private long roundAtMs = Long.MIN_VALUE;

    TieredPartition(TierContext tier, Loop loop, ZooKeeperClient zooKeeper, Supplier<Log> local) {
        this.tier = tier;
        this.loop = loop;
        this.local = local;
        this.znode = new RemoteLogHeadStore(
                zooKeeper, tier.brokerId(), local.get().partition(), local.get().topicId());
    }

    @Override
    public Extent extent() {
        return head == null ? Extent.NONE : head.extent();
    }

    @Override
    public Future<Void> takeOver(int epoch) {
        if (!tier.features().isFinalized()) {
            return Future.failedFuture(new KafkaStorageException("Remote storage waits for klamm finalize."));
        }
        term = NO_TERM;
        return asRefusal(znode.claim(epoch, local.get().startOffset()).map(claimed -> {
            // A restored ZooKeeper may name a deleted manifest. With a cached copy, later uploads look like leftovers.
            tier.downloads().forgetManifest(claimed);
            head = claimed;
            term = claimed.term();
            hasLeftovers = true;
            return null;
        }));
    }

    @Override
    public Future<ResumePoint> resumePoint() {
        return asRefusal(refresh().compose(read -> TierContext.bringTo(loop, reads().resumePoint())));
    }

    @Override
    public void lead(int epoch) {
        leaderEpoch = epoch;
        report();
        if (!busy && loop.nowMs() >= retryAtMs) {
            busy = true;
            claimed(epoch).compose(this::nextJob).onComplete(this::onJobEnded);
        }
    }

    @Override
    public void follow() {
        term = NO_TERM; // A claim may have succeeded just as its leadership ended.
        if (!busy && isRoundDue()) {
            busy = true;
            refresh().onComplete(read -> busy = false);
        }
    }

    @Override
    public void rest() {
        leaderEpoch = NOT_LEADING;
        term = NO_TERM;
        tier.meters().led.remove(this);
        FAULTS.forget(this);
    }

    @Override
    public Future<CommittedSlice> read(long offset, int maxBytes) {
        return TierContext.bringTo(loop, reads().read(offset, maxBytes));
    }

    @Override
    public int firstEpoch() {
        if (firstEpoch.failed()) {
            firstEpochOffset = -1;
        }
        lookUpFirstEpoch();
        return !extent().isEmpty() && firstEpoch.succeeded() ? firstEpoch.result() : EpochEnd.NO_EPOCH;
    }

    @Override
    public Future<EpochEnd> endOf(int epoch) {
        return TierContext.bringTo(loop, reads().endOf(epoch));
    }

    @Override
    public Future<TimestampedOffset> offsetForTimestamp(long timestampMs) {
        RemoteLogReader reads = reads();
        return TierContext.run(loop, tier.searchers(), () -> reads.firstAtOrAfter(timestampMs));
    }

    @Override
    public Future<TimestampedOffset> offsetOfMaxTimestamp() {
        return TierContext.run(loop, tier.searchers(), reads()::firstWithMaxTimestamp);
    }

    @Override
    public Future<Void> deleteBelow(long offset, int epoch) {
        return asRefusal(claimed(epoch)
                .compose(own -> commit(epoch, own, stored -> stored.startingAt(offset)))
                .mapEmpty());
    }

    private void lookUpFirstEpoch() {
        if (!extent().isEmpty() && firstEpochOffset != extent().startOffset()) {
            firstEpochOffset = extent().startOffset();
            firstEpoch = TierContext.bringTo(loop, reads().firstEpoch());
        }
    }

    private Future<RemoteLogHead> claimed(int epoch) {
        return (term == NO_TERM ? takeOver(epoch) : Future.<Void>succeededFuture())
                .map(taken -> Objects.requireNonNull(head));
    }

    /** Gives whether there may be more to do at once. Retention runs first, or an upload backlog would postpone it. */
    private Future<Boolean> nextJob(RemoteLogHead own) {
        if (leaderEpoch == NOT_LEADING) {
            return Future.succeededFuture(false);
        }
        if (isRoundDue()) {
            if (!failedInPart) {
                FAULTS.ended(
                        this, "The remote tier of {} works again.", local.get().partition());
            }
            failedInPart = false;
            // Uploads go on even if the store refuses to list or delete.
            return manifestOf(own)
                    .compose(manifest -> expire(own, manifest))
                    .compose(expired -> deleteLeftovers().otherwise(cause -> {
                        noteFailure(cause);
                        return 0;
                    }))
                    .compose(deleted -> claimed(leaderEpoch))
                    .compose(this::uploadNext);
        }
        return uploadNext(own);
    }

    private Future<Boolean> uploadNext(RemoteLogHead own) {
        lookUpFirstEpoch(); // After retention, which would otherwise delete the index during its download.
        Log log = local.get();
        if (!log.localTier().continues(own.extent().endOffset(), own.extent().lastEpoch())) {
            throw new KafkaStorageException("The log does not continue the remote tier. Elect a leader anew.");
        }
        long offset = Math.max(own.extent().endOffset(), log.startOffset());
        return log.localTier()
                .closedFrom(offset, log.lastStableOffset(), loop.wallClockMs())
                .compose(segment -> segment == null ? Future.succeededFuture(false) : upload(own, segment));
    }

    private Future<Boolean> upload(RemoteLogHead own, ClosedSegment segment) {
        return manifestOf(own)
                .compose(manifest -> write(() -> SegmentUploader.run(tier.store(), own.folder(), own.term(), segment))
                        .compose(uploaded -> publish(own, manifest.with(uploaded), 0)))
                .andThen(ended -> segment.batches().release())
                .map(published -> {
                    tier.meters().uploadedBytes.add(segment.batches().sizeBytes());
                    return true;
                });
    }

    private Future<?> expire(RemoteLogHead own, SegmentManifest manifest) {
        Log log = local.get();
        long laterBytes = log.localTier().bytesFrom(own.extent().endOffset());
        long startOffset =
                Math.max(own.extent().startOffset(), manifest.keepFrom(log.config(), laterBytes, loop.wallClockMs()));
        SegmentManifest kept = manifest.from(startOffset).withoutFutureTimes(loop.wallClockMs());
        if (kept.equals(manifest)) {
            return Future.succeededFuture();
        }
        hasLeftovers = true;
        return publish(own, kept, startOffset);
    }

    /** Uploads the manifest, points the head to it, and deletes the previous manifest. */
    private Future<?> publish(RemoteLogHead own, SegmentManifest manifest, long startOffset) {
        String key = ObjectName.fresh(own.extent().endOffset(), own.term()).key(own.folder(), ObjectName.MANIFEST);
        ChecksummedRange replaced = own.manifest();
        return write(() -> ChecksummedRange.put(tier.store(), key, manifest.toBytes()))
                .compose(object -> commit(
                        leaderEpoch,
                        own,
                        stored -> stored.startingAt(startOffset).listing(manifest, object)))
                .compose(committed -> write(() -> {
                    if (replaced != null) {
                        tier.store().delete(replaced.key());
                    }
                    return true;
                }));
    }

    private Future<RemoteLogHead> commit(int epoch, RemoteLogHead own, UnaryOperator<RemoteLogHead> change) {
        return znode.change(epoch, own.term(), change).andThen(written -> {
            if (written.succeeded()) {
                head = written.result();
                tier.onHeadChanged().run();
            } else if (term == own.term()) {
                term = NO_TERM; // The write may have been applied, or may yet be. A new term fences it.
            }
        });
    }

    private Future<Integer> deleteLeftovers() {
        RemoteLogHead own = Objects.requireNonNull(head);
        if (!hasLeftovers || term != own.term()) {
            return Future.succeededFuture(0);
        }
        hasLeftovers = false;
        return manifestOf(own)
                .compose(manifest -> write(() -> tier.store().deleteIf(own.folder(), own.leftoversBeside(manifest))));
    }

    private void onJobEnded(@Nullable Boolean mayHaveMore, @Nullable Throwable failure) {
        busy = false;
        if (leaderEpoch == NOT_LEADING) {
            return;
        }
        if (failure != null) {
            noteFailure(failure);
            retryAtMs = loop.nowMs() + Math.min(tier.intervalMs(), LONGEST_RETRY_MS);
        } else if (Boolean.TRUE.equals(mayHaveMore)) {
            lead(leaderEpoch);
        }
    }

    private void noteFailure(Throwable failure) {
        FAULTS.warn(
                this,
                "The remote tier of {} is held up. No local segment goes before it is uploaded. {}",
                local.get().partition(),
                TierContext.refusal(failure).getMessage());
        failedInPart = true;
        hasLeftovers = true;
        tier.meters().writeErrors.increment();
    }

    private boolean isRoundDue() {
        boolean due = loop.nowMs() >= roundAtMs;
        if (due) {
            roundAtMs = loop.nowMs() + Math.max(tier.intervalMs(), SHORTEST_ROUND_MS);
        }
        return due;
    }

    /** A leader's own head is never behind ZooKeeper's, and a read must not put an older one in its place. */
    private Future<?> refresh() {
        return znode.read().map(stored -> {
            if (term == NO_TERM && leaderEpoch == NOT_LEADING) {
                stored.ifPresent(read -> head = read);
            }
            return stored;
        });
    }

    private void report() {
        Log log = local.get();
        long backlogBytes = log.localTier().closedBytesFrom(Math.max(extent().endOffset(), log.startOffset()));
        var figures = new TierMetrics.Figures(log.partition().topic(), extent().sizeBytes(), backlogBytes);
        tier.meters().led.put(this, figures);
    }

    private RemoteLogReader reads() {
        if (head == null) {
            throw new KafkaStorageException("The partition's remote tier is not known yet.");
        }
        return new RemoteLogReader(tier.downloads(), head);
    }

    private Future<SegmentManifest> manifestOf(RemoteLogHead own) {
        return TierContext.bringTo(loop, tier.downloads().manifest(own));
    }

    private <T> Future<T> write(Callable<T> work) {
        return TierContext.run(loop, tier.writers(), work);
    }

    private static <T> Future<T> asRefusal(Future<T> work) {
        return work.recover(cause -> Future.failedFuture(TierContext.refusal(cause)));
    }
}
