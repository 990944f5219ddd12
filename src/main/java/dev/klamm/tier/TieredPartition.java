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
import org.apache.kafka.common.errors.CorruptRecordException;
import org.apache.kafka.common.errors.KafkaStorageException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The remote tier of one replica, on its loop. A leader runs one job at a time: an upload or a retention round.
 *
 * <p>Two rules keep an old and a new leader from harming each other. First, an object is part of the log only once the
 * {@link RemoteLogHead} leads to it, and only the current leader can write that. Second, a leader deletes only objects
 * of its own term or earlier ones that its manifest does not name: no later manifest can name those, so this is safe
 * even if it lost its leadership long ago.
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
    private final RemoteLogHeadStore headStore;

    private @Nullable RemoteLogHead head;
    private int leaderEpoch = NOT_LEADING;
    /** The term that this leader has claimed. {@link #NO_TERM} while {@link #head} may differ from the znode. */
    private long term = NO_TERM;

    /** The look-up of the epoch at {@link #firstEpochOffset}. It is kept outside the cache, to survive an outage. */
    private Future<Integer> firstEpoch = Future.succeededFuture(EpochEnd.NO_EPOCH);

    private long firstEpochOffset = -1;

    private boolean jobRunning;
    /** Whether a job failed in this round. Idle jobs succeed, so only a whole round shows that a fault is over. */
    private boolean failedThisRound;

    private boolean mayHaveLeftovers;
    private long retryAtMs = Long.MIN_VALUE;
    private long nextRoundMs = Long.MIN_VALUE;

    TieredPartition(TierContext tier, Loop loop, ZooKeeperClient zooKeeper, Supplier<Log> local) {
        this.tier = tier;
        this.loop = loop;
        this.local = local;
        this.headStore = new RemoteLogHeadStore(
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
        return withKafkaErrors(headStore.claim(epoch, local.get().startOffset()).map(claimed -> {
            // A ZooKeeper restored from a backup may name a deleted manifest. A cached copy would hide that, and the
            // segments uploaded since would be deleted as leftovers.
            tier.downloads().forgetManifest(claimed);
            head = claimed;
            term = claimed.term();
            mayHaveLeftovers = true;
            return null;
        }));
    }

    @Override
    public Future<ResumePoint> resumePoint() {
        return withKafkaErrors(refreshHead().compose(read -> TierContext.bringTo(loop, reads().resumePoint())));
    }

    @Override
    public void lead(int epoch) {
        leaderEpoch = epoch;
        updateMetrics();
        if (!jobRunning && loop.nowMs() >= retryAtMs) {
            jobRunning = true;
            takeOverIfNeeded(epoch).compose(this::nextJob).onComplete(this::onJobEnded);
        }
    }

    @Override
    public void follow() {
        term = NO_TERM; // A claim may have succeeded just as its leadership ended.
        if (!jobRunning && startRoundIfDue()) {
            jobRunning = true;
            refreshHead().onComplete(read -> jobRunning = false);
        }
    }

    @Override
    public void stopBackgroundWork() {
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
        return withKafkaErrors(takeOverIfNeeded(epoch)
                .compose(ownHead -> commit(epoch, ownHead, stored -> stored.startingAt(offset)))
                .mapEmpty());
    }

    private void lookUpFirstEpoch() {
        if (!extent().isEmpty() && firstEpochOffset != extent().startOffset()) {
            firstEpochOffset = extent().startOffset();
            firstEpoch = TierContext.bringTo(loop, reads().firstEpoch());
        }
    }

    private Future<RemoteLogHead> takeOverIfNeeded(int epoch) {
        return (term == NO_TERM ? takeOver(epoch) : Future.<Void>succeededFuture())
                .map(taken -> Objects.requireNonNull(head));
    }

    /** Completes with whether more may be due. Retention runs first, or an upload backlog would postpone it. */
    private Future<Boolean> nextJob(RemoteLogHead ownHead) {
        if (leaderEpoch == NOT_LEADING) {
            return Future.succeededFuture(false);
        }
        if (startRoundIfDue()) {
            if (!failedThisRound) {
                FAULTS.ended(
                        this, "The remote tier of {} works again.", local.get().partition());
            }
            failedThisRound = false;
            // Uploads go on even if the store refuses to list or delete.
            return manifestOf(ownHead)
                    .compose(manifest -> expire(ownHead, manifest))
                    .compose(expired -> deleteLeftovers().otherwise(cause -> {
                        recordFailure(cause);
                        return 0;
                    }))
                    .compose(deleted -> takeOverIfNeeded(leaderEpoch))
                    .compose(this::uploadNext);
        }
        return uploadNext(ownHead);
    }

    private Future<Boolean> uploadNext(RemoteLogHead ownHead) {
        lookUpFirstEpoch(); // After retention, which would otherwise delete the index during its download.
        Log log = local.get();
        if (!log.localTier()
                .continues(ownHead.extent().endOffset(), ownHead.extent().lastEpoch())) {
            throw new KafkaStorageException("The log does not continue the remote tier. Elect a leader anew.");
        }
        long offset = Math.max(ownHead.extent().endOffset(), log.startOffset());
        return log.localTier()
                .closedFrom(offset, log.lastStableOffset(), loop.wallClockMs())
                .compose(segment -> segment == null ? Future.succeededFuture(false) : upload(ownHead, segment));
    }

    private Future<Boolean> upload(RemoteLogHead ownHead, ClosedSegment segment) {
        return manifestOf(ownHead)
                .compose(manifest -> runOnWriter(
                                () -> SegmentUploader.run(tier.store(), ownHead.folder(), ownHead.term(), segment))
                        .onFailure(cause -> {
                            if (cause instanceof CorruptRecordException) {
                                local.get().integrity().files().damage().suspect(segment.baseOffset());
                            }
                        })
                        .compose(uploaded -> publish(ownHead, manifest.with(uploaded), 0)))
                .andThen(ended -> segment.batches().release())
                .map(published -> {
                    tier.meters().uploadedBytes.add(segment.batches().sizeBytes());
                    return true;
                });
    }

    private Future<?> expire(RemoteLogHead ownHead, SegmentManifest manifest) {
        Log log = local.get();
        long laterBytes = log.localTier().bytesFrom(ownHead.extent().endOffset());
        long startOffset = Math.max(
                ownHead.extent().startOffset(), manifest.keepFrom(log.config(), laterBytes, loop.wallClockMs()));
        SegmentManifest kept = manifest.from(startOffset).withoutFutureTimes(loop.wallClockMs());
        if (kept.equals(manifest)) {
            return Future.succeededFuture();
        }
        mayHaveLeftovers = true;
        return publish(ownHead, kept, startOffset);
    }

    /** Uploads the manifest, points the head to it, and deletes the previous manifest. */
    private Future<?> publish(RemoteLogHead ownHead, SegmentManifest manifest, long startOffset) {
        String key = ObjectName.fresh(ownHead.extent().endOffset(), ownHead.term())
                .key(ownHead.folder(), ObjectName.MANIFEST);
        ChecksummedRange replaced = ownHead.manifest();
        return runOnWriter(() -> ChecksummedRange.put(tier.store(), key, manifest.toBytes()))
                .compose(object -> commit(
                        leaderEpoch,
                        ownHead,
                        stored -> stored.startingAt(startOffset).withManifest(manifest, object)))
                .compose(committed -> runOnWriter(() -> {
                    if (replaced != null) {
                        tier.store().delete(replaced.key());
                    }
                    return true;
                }));
    }

    private Future<RemoteLogHead> commit(int epoch, RemoteLogHead ownHead, UnaryOperator<RemoteLogHead> change) {
        return headStore.change(epoch, ownHead.term(), change).andThen(written -> {
            if (written.succeeded()) {
                head = written.result();
                tier.onHeadChanged().run();
            } else if (term == ownHead.term()) {
                term = NO_TERM; // The write may have been applied, or may yet be. A new term fences it.
            }
        });
    }

    private Future<Integer> deleteLeftovers() {
        RemoteLogHead ownHead = Objects.requireNonNull(head);
        if (!mayHaveLeftovers || term != ownHead.term()) {
            return Future.succeededFuture(0);
        }
        mayHaveLeftovers = false;
        return manifestOf(ownHead)
                .compose(manifest ->
                        runOnWriter(() -> tier.store().deleteIf(ownHead.folder(), ownHead.leftoversBeside(manifest))));
    }

    private void onJobEnded(@Nullable Boolean mayHaveMore, @Nullable Throwable failure) {
        jobRunning = false;
        if (leaderEpoch == NOT_LEADING) {
            return;
        }
        if (failure != null) {
            recordFailure(failure);
            retryAtMs = loop.nowMs() + Math.min(tier.intervalMs(), LONGEST_RETRY_MS);
        } else if (Boolean.TRUE.equals(mayHaveMore)) {
            lead(leaderEpoch);
        }
    }

    private void recordFailure(Throwable failure) {
        FAULTS.warn(
                this,
                "The remote tier of {} is held up. No local segment goes before it is uploaded. {}",
                local.get().partition(),
                TierContext.refusal(failure).getMessage());
        failedThisRound = true;
        mayHaveLeftovers = true;
        tier.meters().writeErrors.increment();
    }

    private boolean startRoundIfDue() {
        boolean due = loop.nowMs() >= nextRoundMs;
        if (due) {
            nextRoundMs = loop.nowMs() + Math.max(tier.intervalMs(), SHORTEST_ROUND_MS);
        }
        return due;
    }

    /** A leader's own head is never behind ZooKeeper's, and a read must not put an older one in its place. */
    private Future<?> refreshHead() {
        return headStore.read().map(stored -> {
            if (term == NO_TERM && leaderEpoch == NOT_LEADING) {
                stored.ifPresent(read -> head = read);
            }
            return stored;
        });
    }

    private void updateMetrics() {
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

    private Future<SegmentManifest> manifestOf(RemoteLogHead ownHead) {
        return TierContext.bringTo(loop, tier.downloads().manifest(ownHead));
    }

    private <T> Future<T> runOnWriter(Callable<T> work) {
        return TierContext.run(loop, tier.writers(), work);
    }

    private static <T> Future<T> withKafkaErrors(Future<T> work) {
        return work.recover(cause -> Future.failedFuture(TierContext.refusal(cause)));
    }
}
