package dev.klamm.share;

import dev.klamm.loop.Backoff;
import dev.klamm.loop.FaultLog;
import dev.klamm.loop.GuardedLoop;
import dev.klamm.partition.LeaderLog;
import dev.klamm.partition.ReplicaManager;
import dev.klamm.share.delivery.Acknowledgement;
import dev.klamm.share.delivery.InFlightRecords;
import dev.klamm.share.state.ShareKey;
import io.vertx.core.Future;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.kafka.common.TopicIdPartition;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.FencedLeaderEpochException;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One group's view of a partition that this broker leads, on that partition's loop. It loads the state, and serves the
 * members in the order in which they began to wait. It closes when its state or the leadership is outdated, or when
 * nobody needs it. The next fetch then makes another.
 */
final class SharePartition {
    private static final Logger LOG = LoggerFactory.getLogger(SharePartition.class);
    private static final FaultLog LOAD_FAULTS = new FaultLog(LOG, FaultLog.FAILOVER_MS);
    private static final FaultLog BUGS = new FaultLog(LOG);

    private final ShareKey key;
    private final TopicIdPartition partition;
    private final ShareContext context;
    private final Runnable onClosed;
    private final GuardedLoop loop;
    private final FetcherQueue fetchers = new FetcherQueue();
    private final Backoff backoff = new Backoff(100, 2_000);
    private final LeaderLog log;
    private @Nullable LoadedShare loaded;
    private List<Long> measuredAvailability = List.of();
    private boolean verifying;
    private boolean advanceScheduled;
    private boolean closed;

    /** Throws unless this broker leads the partition. */
    SharePartition(
            ShareKey key,
            TopicIdPartition partition,
            ReplicaManager replicas,
            ShareContext context,
            Runnable onClosed) {
        this.key = key;
        this.partition = partition;
        this.context = context;
        this.onClosed = onClosed;
        this.loop = new GuardedLoop(context.loop(), this::onUnexpectedFailure);
        this.log = LeaderLog.open(replicas, partition, this::scheduleAdvance);
    }

    /** Closes it if it is outdated, and returns whether it is still open. Any other call must follow this one. */
    boolean isOpen() {
        if (!closed && (!log.isStillLed() || (loaded != null && loaded.isFenced()))) {
            close(null);
        }
        return !closed;
    }

    /** The fetcher gets one offer at once. Those that have waited come first. */
    void fetch(ShareFetcher fetcher, Demand demand) {
        boolean verified = fetchers.onAsking(fetcher);
        answer(fetcher, () -> {
            LoadedShare share = loaded;
            if (share == null || !verified) {
                return new Offer.Nothing();
            }
            serveWaiting(share);
            var offers = share.prepare();
            return offers == null ? new Offer.Nothing() : offers.apply(fetcher.memberId(), demand);
        });
        loop.run(this::advance);
    }

    Future<Void> acknowledge(String memberId, List<Acknowledgement> batches) {
        try {
            if (loaded == null) {
                throw Errors.INVALID_RECORD_STATE.exception("This leader has delivered nothing yet.");
            }
            return loaded.acknowledge(memberId, batches);
        } catch (ApiException refusal) {
            return Future.failedFuture(refusal);
        } catch (RuntimeException e) {
            loop.fail(e);
            return Future.failedFuture(Errors.UNKNOWN_SERVER_ERROR.exception());
        } finally {
            loop.run(this::advance);
        }
    }

    /** Completes once the release, if any, is stored or has failed. */
    Future<Void> detach(ShareFetcher fetcher, boolean releasesLocks) {
        LoadedShare share = loaded;
        Future<Void> stored = Future.succeededFuture();
        if (fetchers.remove(fetcher) && releasesLocks && share != null) {
            loop.run(() -> share.releaseAllOf(fetcher.memberId()));
            stored = closed ? stored : share.whenStored();
        }
        loop.run(this::advance);
        return stored.otherwiseEmpty();
    }

    Optional<SharePartitionStatus> status() {
        return Optional.ofNullable(loaded).map(LoadedShare::status);
    }

    private void scheduleAdvance() {
        if (!advanceScheduled) {
            advanceScheduled = true;
            loop.execute(() -> {
                advanceScheduled = false;
                advance();
            });
        }
    }

    /** Does all that the present state calls for. */
    private void advance() {
        if (!isOpen()) {
            return;
        }
        LoadedShare share = loaded;
        if (share != null) {
            serveWaiting(share);
            if (closed) {
                return;
            }
            share.settle();
        }
        if (fetchers.isEmpty() && !verifying && (share == null || !share.isBusy())) {
            close(null);
        } else if (!verifying) {
            verify(fetchers.unverified());
        }
    }

    private void serveWaiting(LoadedShare share) {
        share.catchUp();
        if (fetchers.hasMeasuring() && !share.availability().equals(measuredAvailability)) {
            fetchers.wakeMeasuring();
        }
        while (fetchers.hasWaiting()) {
            var offers = share.prepare();
            if (offers == null) {
                break;
            }
            ShareFetcher next = fetchers.takeNext();
            Demand demand = next.claim();
            if (demand == null) {
                next.onChanged(null);
            } else {
                answer(next, () -> offers.apply(next.memberId(), demand));
            }
        }
        ApiException failure = share.takeReadFailure();
        if (failure != null) {
            fetchers.wakeAll(failure);
        }
    }

    /** A fetch does not end before it has its offer, so it gets one after a bug too. */
    private void answer(ShareFetcher fetcher, Supplier<Offer> decision) {
        Offer offer;
        try {
            offer = decision.get();
        } catch (RuntimeException e) {
            loop.fail(e);
            offer = new Offer.Refused(Errors.UNKNOWN_SERVER_ERROR.exception());
        }
        if (offer instanceof Offer.Measured && loaded != null && !fetchers.hasMeasuring()) {
            measuredAvailability = loaded.availability();
        }
        fetchers.answer(fetcher, offer);
    }

    /** An operator may have reset the group's offsets, or deleted them, before these fetchers came. */
    private void verify(List<ShareFetcher> newcomers) {
        if (newcomers.isEmpty()) {
            return;
        }
        verifying = true;
        LoadedShare share = loaded;
        Future<Boolean> isCurrent = share == null
                ? StateLoader.load(key, log, context).map(this::adopt)
                : context.store()
                        .summarize(key)
                        .map(summary -> summary.isPresent() && summary.get().stateEpoch() == share.stateEpoch());
        loop.onComplete(isCurrent, outcome -> {
            if (outcome.failed()) {
                onVerificationFailed(outcome.cause());
            } else if (outcome.result()) {
                backoff.reset();
                LOAD_FAULTS.ended(key, "The state of {} can be read again.", key);
                fetchers.onVerified(newcomers);
                endVerification();
            } else {
                close(share != null ? null : reportMissingState());
            }
        });
    }

    /** Clients ask again and again. Whether to skip the records or to repeat them is for an operator to say. */
    private ApiException reportMissingState() {
        String reason = "The group has no offsets in this partition. If it is assigned to a member, they were lost:"
                + " stop the members, and reset or delete the group's offsets.";
        LOAD_FAULTS.warn(key, "{} delivers nothing of {}. {}", key, partition.topicPartition(), reason);
        return Errors.UNKNOWN_TOPIC_OR_PARTITION.exception(reason);
    }

    private boolean adopt(Optional<InFlightRecords> records) {
        if (records.isPresent() && !closed) {
            loaded = new LoadedShare(key, partition, records.get(), log, context, loop, this::scheduleAdvance);
        }
        return records.isPresent();
    }

    /** Clients know no error for a coordinator that is away, so their fetches wait. */
    private void onVerificationFailed(Throwable cause) {
        if (!(cause instanceof ApiException)) {
            loop.fail(cause);
        } else if (cause instanceof FencedLeaderEpochException) {
            close(Errors.NOT_LEADER_OR_FOLLOWER.exception());
        } else {
            LOAD_FAULTS.warn(key, "New members of {} wait until its state can be read: {}", key, cause.getMessage());
            loop.schedule(backoff.nextMs(), this::endVerification);
        }
    }

    private void endVerification() {
        verifying = false;
        scheduleAdvance();
    }

    private void onUnexpectedFailure(Throwable cause) {
        BUGS.error(key, "{} failed unexpectedly, and is loaded again at the next fetch.", key, cause);
        close(Errors.UNKNOWN_SERVER_ERROR.exception());
    }

    private void close(@Nullable ApiException failure) {
        if (!closed) {
            closed = true;
            onClosed.run();
            log.close();
            fetchers.wakeAll(failure);
            if (loaded != null) {
                loaded.close();
            }
        }
    }
}
