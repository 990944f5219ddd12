package dev.klamm.share.session;

import dev.klamm.share.Demand;
import dev.klamm.share.Offer;
import dev.klamm.share.ShareFetcher;
import io.vertx.core.Future;
import org.apache.kafka.common.TopicIdPartition;
import org.apache.kafka.common.errors.ApiException;
import org.jspecify.annotations.Nullable;

/**
 * One partition of a session, from the request that adds it until it is forgotten or may no longer be read. The methods
 * of {@link ShareFetcher} run on the partition's loop, and all else on the session's.
 */
final class ShareCursor implements ShareFetcher {
    private final ShareSession session;
    private final PartitionRef ref;
    /** Null until the first fetch. */
    private @Nullable TopicIdPartition partition;

    private @Nullable ApiException unreported;
    private volatile boolean detached;

    ShareCursor(ShareSession session, PartitionRef ref) {
        this.session = session;
        this.ref = ref;
    }

    PartitionRef ref() {
        return ref;
    }

    boolean isDetached() {
        return detached;
    }

    boolean hasFetched() {
        return partition != null;
    }

    /** Asks for an offer, or throws if there is an error to report instead. */
    void fetch(Demand demand, ReadRights rights) {
        TopicIdPartition resolved = session.resolve(ref, rights);
        ApiException failure = unreported;
        unreported = null;
        if (failure != null) {
            throw failure;
        }
        partition = resolved;
        session.managerOf(resolved).fetch(session.groupId(), resolved, this, demand);
    }

    /** It may be repeated, to release the locks later. */
    Future<Void> detach(boolean releasesLocks) {
        detached = true;
        return partition == null
                ? Future.succeededFuture()
                : session.managerOf(partition)
                        .detach(session.loop(), session.groupId(), partition, this, releasesLocks);
    }

    /** So that the end of the session releases what the member acquired through the earlier cursor. */
    ShareCursor successor() {
        var next = new ShareCursor(session, ref);
        next.partition = partition;
        return next;
    }

    @Override
    public String memberId() {
        return session.memberId();
    }

    @Override
    public @Nullable Demand claim() {
        return detached ? null : session.waitingDemand().getAndSet(null);
    }

    @Override
    public void onOffer(Offer offer) {
        session.loop().execute(() -> session.onOffer(this, offer));
    }

    @Override
    public void onChanged(@Nullable ApiException failure) {
        session.loop().execute(() -> {
            unreported = failure;
            session.onChanged(this);
        });
    }
}
