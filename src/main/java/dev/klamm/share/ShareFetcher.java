package dev.klamm.share;

import org.apache.kafka.common.errors.ApiException;
import org.jspecify.annotations.Nullable;

/**
 * One session's interest in one share partition, whose loop makes all these calls. While the fetcher waits in the
 * partition's queue, it gets either an offer for a demand that was claimed, or one {@link #onChanged}.
 */
public interface ShareFetcher {
    String memberId();

    /** Takes the demand of the fetch that waits now, if any. An offer must follow at once. */
    @Nullable
    Demand claim();

    void onOffer(Offer offer);

    /** The fetcher has left the queue, and should ask again, or else report the failure. */
    void onChanged(@Nullable ApiException failure);
}
