package dev.klamm.share;

import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.errors.ApiException;
import org.jspecify.annotations.Nullable;

/** The fetchers of one share partition, and the order in which those that wait are served. */
final class FetcherQueue {
    /** A member may have several for a while. Their order does not show which is on the connection that it has given up. */
    private final Map<String, Set<ShareFetcher>> byMember = new HashMap<>();
    /** The state must be confirmed as current before these are served. True for those that wait. */
    private final Map<ShareFetcher, Boolean> unverified = new LinkedHashMap<>();

    private final Set<ShareFetcher> waiting = new LinkedHashSet<>();
    /** Those that were told a size, and wait for it to change. */
    private final Set<ShareFetcher> measuring = new LinkedHashSet<>();

    boolean isEmpty() {
        return byMember.isEmpty();
    }

    /** Adds the fetcher if it is new, and takes it out of the queue. Returns whether it may be served. */
    boolean onAsking(ShareFetcher fetcher) {
        stopWaiting(fetcher);
        if (byMember.computeIfAbsent(fetcher.memberId(), first -> new HashSet<>(2))
                .add(fetcher)) {
            unverified.put(fetcher, false);
        }
        return !unverified.containsKey(fetcher);
    }

    /** Returns false if the member has another fetcher. */
    boolean remove(ShareFetcher fetcher) {
        stopWaiting(fetcher);
        unverified.remove(fetcher);
        return byMember.computeIfPresent(
                        fetcher.memberId(), (member, own) -> own.remove(fetcher) && own.isEmpty() ? null : own)
                == null;
    }

    /** Gives the fetcher its offer, and queues it if it now waits. */
    void answer(ShareFetcher fetcher, Offer offer) {
        if (offer instanceof Offer.Measured) {
            measuring.add(fetcher);
        } else if (offer instanceof Offer.Nothing && unverified.replace(fetcher, true) == null) {
            waiting.add(fetcher);
        }
        fetcher.onOffer(offer);
    }

    List<ShareFetcher> unverified() {
        return unverified.isEmpty() ? List.of() : List.copyOf(unverified.keySet());
    }

    void onVerified(List<ShareFetcher> fetchers) {
        fetchers.stream()
                .filter(fetcher -> Boolean.TRUE.equals(unverified.remove(fetcher)))
                .forEach(waiting::add);
    }

    boolean hasWaiting() {
        return !waiting.isEmpty();
    }

    /** The one that has waited longest. */
    ShareFetcher takeNext() {
        ShareFetcher next = waiting.iterator().next();
        waiting.remove(next);
        return next;
    }

    boolean hasMeasuring() {
        return !measuring.isEmpty();
    }

    void wakeMeasuring() {
        measuring.forEach(fetcher -> fetcher.onChanged(null));
        measuring.clear();
    }

    void wakeAll(@Nullable ApiException failure) {
        wakeMeasuring();
        waiting.forEach(fetcher -> fetcher.onChanged(failure));
        waiting.clear();
        unverified.replaceAll((fetcher, waits) -> {
            if (waits) {
                fetcher.onChanged(failure);
            }
            return false;
        });
    }

    private void stopWaiting(ShareFetcher fetcher) {
        waiting.remove(fetcher);
        measuring.remove(fetcher);
    }
}
