package dev.klamm.share.session;

import dev.klamm.loop.Loop;
import dev.klamm.share.Demand;
import dev.klamm.share.Offer;
import dev.klamm.share.delivery.Acquisition;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.kafka.common.errors.ApiException;
import org.jspecify.annotations.Nullable;

/**
 * Collects the records of one ShareFetch. It asks the partitions that may have some, one after the other, so that each
 * knows how much room is left. Then it leaves its demand where any of the session's partitions can claim it.
 *
 * <p>So at most one offer is awaited at a time, and the fetch does not end without it: no record is acquired for a
 * response that has already gone.
 */
final class DelayedShareFetch {
    private final ShareSession session;
    private final ShareRequest.Fetch params;
    private final ReadRights rights;
    private final ShareResult result;
    private final Promise<Void> done = Promise.promise();
    /** Those that have records or an error in the response. They get their next turn after all others. */
    private final Set<ShareCursor> served = new LinkedHashSet<>();

    private final Map<ShareCursor, Integer> measuredBytes = new LinkedHashMap<>();
    private long measuredTotal;
    private boolean measuring;
    private int recordsLeft;
    private int bytesLeft;
    private boolean hasRecords;
    private boolean mayWait = true;
    /** Bounds the work once the fetch may not wait, since busy partitions ask for another turn all the time. */
    private int turnsLeft = Integer.MAX_VALUE;

    private boolean awaitsOffer;
    private Loop.@Nullable Timer timer;

    DelayedShareFetch(ShareSession session, ShareRequest.Fetch params, ReadRights rights, ShareResult result) {
        this.session = session;
        this.params = params;
        this.rights = rights;
        this.result = result;
        recordsLeft = params.limits().maxRecords();
        bytesLeft = params.maxBytes();
        measuring = params.minBytes() > 1;
    }

    /** Completes once the result has all that this fetch gets. */
    Future<Void> start() {
        if (params.maxWaitMs() <= 0) {
            stopWaiting();
        }
        proceed();
        return done.future();
    }

    /** Ends the fetch, with no further turn. */
    void abort() {
        stopWaiting();
        turnsLeft = 0;
        wake();
    }

    /** Goes on unless an offer is on its way. */
    void wake() {
        if (!awaitsOffer || session.waitingDemand().getAndSet(null) != null) {
            awaitsOffer = false;
            proceed();
        }
    }

    void onOffer(ShareCursor cursor, Offer offer) {
        awaitsOffer = false;
        if (offer instanceof Offer.Acquired acquired) {
            result.onAcquired(cursor.ref(), acquired);
            hasRecords = true;
            bytesLeft -= acquired.batches().sizeBytes();
            acquired.ranges().forEach(range -> recordsLeft -= (int) (range.lastOffset() - range.firstOffset() + 1));
            onServed(cursor);
            turnsLeft = acquired.alone() ? 0 : turnsLeft;
        } else if (offer instanceof Offer.Refused refused) {
            result.onFetchFailed(cursor.ref(), refused.cause());
            onServed(cursor);
        } else if (offer instanceof Offer.Deferred) {
            session.turns().putFirst(cursor);
            turnsLeft = 0;
        } else if (offer instanceof Offer.Measured measured) {
            onMeasured(cursor, measured.sizeBytes());
        } else if (measuredBytes.containsKey(cursor)) {
            onMeasured(cursor, 0);
        }
        proceed();
    }

    private void onMeasured(ShareCursor cursor, int sizeBytes) {
        measuredTotal += sizeBytes - Objects.requireNonNullElse(measuredBytes.put(cursor, sizeBytes), 0);
        if (!measuring || measuredTotal >= Math.min(params.minBytes(), params.maxBytes())) {
            stopMeasuring();
        }
    }

    private void onServed(ShareCursor cursor) {
        served.add(cursor);
        stopWaiting();
    }

    private void stopMeasuring() {
        measuring = false;
        measuredBytes.keySet().forEach(session.turns()::add);
        measuredBytes.clear();
    }

    private void stopWaiting() {
        if (mayWait) {
            mayWait = false;
            stopMeasuring();
            turnsLeft = session.size() + 1;
        }
    }

    private void proceed() {
        while (recordsLeft > 0 && bytesLeft > 0 && turnsLeft > 0) {
            ShareCursor cursor = session.turns().takeNext();
            if (cursor == null) {
                break;
            }
            turnsLeft -= mayWait ? 0 : 1;
            if (!served.contains(cursor) && ask(cursor)) {
                return;
            }
        }
        if (mayWait) {
            await();
            return;
        }
        if (timer != null) {
            timer.cancel();
        }
        served.forEach(session.turns()::add);
        done.complete();
    }

    private boolean ask(ShareCursor cursor) {
        try {
            cursor.fetch(demand(), rights);
            awaitsOffer = true;
        } catch (ApiException refusal) {
            result.onFetchFailed(cursor.ref(), refusal);
            onServed(session.stopServing(cursor));
        }
        return awaitsOffer;
    }

    private void await() {
        if (timer == null) {
            timer = session.loop().schedule(params.maxWaitMs(), () -> {
                stopWaiting();
                wake();
            });
        }
        awaitsOffer = true;
        session.waitingDemand().set(demand());
    }

    private Demand demand() {
        var limits = new Acquisition.Limits(
                recordsLeft, params.limits().batchSize(), params.limits().strict());
        return new Demand(limits, bytesLeft, result.lockDurationMs(), hasRecords, measuring);
    }
}
