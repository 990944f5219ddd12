package dev.klamm.share.session;

import dev.klamm.loop.Loop;
import dev.klamm.metadata.MetadataCache;
import dev.klamm.metadata.TopicInfo;
import dev.klamm.share.Demand;
import dev.klamm.share.Offer;
import dev.klamm.share.ShareManager;
import dev.klamm.share.SharePartitions;
import dev.klamm.share.delivery.Acknowledgement;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.common.TopicIdPartition;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** One member's partitions at this broker. It lives on the loop of the member's connection, and serves one request at a time. */
final class ShareSession {
    private final String groupId;
    private final String memberId;
    private final SharePartitions partitions;
    private final MetadataCache metadata;
    private final int maxPartitions;
    private final Loop loop;
    private final Map<PartitionRef, ShareCursor> cursors = new LinkedHashMap<>();
    /** The member may still hold records of these, which the end of the session releases. Oldest first. */
    private final Map<PartitionRef, ShareCursor> forgotten = new LinkedHashMap<>();

    private final CursorTurns turns = new CursorTurns();
    private final AtomicReference<@Nullable Demand> waitingDemand = new AtomicReference<>();
    private @Nullable DelayedShareFetch fetch;
    private int nextEpoch;
    private long rightsVersion;

    ShareSession(
            String groupId, String memberId, SharePartitions partitions, MetadataCache metadata, int maxPartitions) {
        this.groupId = groupId;
        this.memberId = memberId;
        this.partitions = partitions;
        this.metadata = metadata;
        this.maxPartitions = maxPartitions;
        this.loop = partitions.callerLoop();
    }

    String groupId() {
        return groupId;
    }

    String memberId() {
        return memberId;
    }

    Loop loop() {
        return loop;
    }

    int size() {
        return cursors.size();
    }

    CursorTurns turns() {
        return turns;
    }

    /** Set while a fetch waits. Whoever takes it, on any loop, decides how the fetch goes on. */
    AtomicReference<@Nullable Demand> waitingDemand() {
        return waitingDemand;
    }

    /** Returns whether this is the next epoch, and then counts it. Epoch 0 starts over, but the member keeps its locks. */
    boolean advanceTo(int epoch) {
        if (epoch == ShareRequest.OPENING_EPOCH) {
            List.copyOf(cursors.keySet()).forEach(this::forget);
        } else if (epoch != nextEpoch) {
            return false;
        }
        nextEpoch = epoch == Integer.MAX_VALUE ? 1 : epoch + 1;
        return true;
    }

    /** Returns false if there is no room for the partitions. The response will name those that are new. */
    boolean update(Collection<PartitionRef> added, List<PartitionRef> removed, ShareResult result) {
        for (PartitionRef ref : added) {
            if (!cursors.containsKey(ref)) {
                ShareCursor earlier = forgotten.remove(ref);
                if (earlier == null && !makeRoom()) {
                    return false;
                }
                ShareCursor cursor = earlier == null ? new ShareCursor(this, ref) : earlier.successor();
                cursors.put(ref, cursor);
                turns.add(cursor);
                result.mention(ref);
            }
        }
        removed.forEach(this::forget);
        return true;
    }

    /** A forgotten partition gives way, and its locks are then left to expire. */
    private boolean makeRoom() {
        if (cursors.size() + forgotten.size() < maxPartitions
                && partitions.limits().sessionPartitions().tryAcquire()) {
            return true;
        }
        return !forgotten.isEmpty()
                && forgotten.remove(forgotten.keySet().iterator().next()) != null;
    }

    private void forget(PartitionRef ref) {
        ShareCursor cursor = cursors.remove(ref);
        if (cursor != null) {
            turns.remove(cursor);
            cursor.detach(false);
            forgotten.put(ref, cursor);
        }
    }

    /** After a refusal, so that the partition cannot claim a later fetch unasked. Returns the cursor that replaces it. */
    ShareCursor stopServing(ShareCursor cursor) {
        if (!cursor.hasFetched()) {
            return cursor;
        }
        cursor.detach(false);
        ShareCursor next = cursor.successor();
        cursors.put(cursor.ref(), next);
        return next;
    }

    /** Completes once each partition's outcome is in the result. */
    List<Future<Void>> acknowledge(ShareRequest request, ShareResult result) {
        List<Future<Void>> outcomes = new ArrayList<>();
        request.partitions().forEach((ref, batches) -> {
            if (!batches.isEmpty()) {
                outcomes.add(acknowledge(ref, batches, request).transform(outcome -> {
                    result.onAcknowledged(ref, outcome.succeeded() ? null : asRefusal(outcome.cause()));
                    return Future.succeededFuture();
                }));
            }
        });
        return outcomes;
    }

    private Future<Void> acknowledge(PartitionRef ref, List<Acknowledgement> batches, ShareRequest request) {
        try {
            TopicIdPartition partition = resolve(ref, request.rights());
            String flaw = Acknowledgement.flawIn(batches, request.announcesRenewal());
            return flaw != null
                    ? Future.failedFuture(Errors.INVALID_REQUEST.exception(flaw))
                    : managerOf(partition).acknowledge(loop, groupId, partition, memberId, batches);
        } catch (ApiException refusal) {
            return Future.failedFuture(refusal);
        }
    }

    private static ApiException asRefusal(Throwable cause) {
        return cause instanceof ApiException refusal ? refusal : Errors.UNKNOWN_SERVER_ERROR.exception();
    }

    Future<Void> fetch(ShareRequest.Fetch params, ReadRights rights, ShareResult result) {
        if (rights.version() != rightsVersion) {
            rightsVersion = rights.version();
            cursors.values().forEach(turns::add); // Each turn checks the right.
        }
        fetch = new DelayedShareFetch(this, params, rights, result);
        return fetch.start().andThen(done -> fetch = null);
    }

    /** Throws if the partition is unknown, or the client may not read it. */
    TopicIdPartition resolve(PartitionRef ref, ReadRights rights) {
        TopicInfo topic = metadata.image().topic(ref.topicId());
        if (topic == null) {
            throw Errors.UNKNOWN_TOPIC_ID.exception();
        }
        if (!rights.allowsTopic().test(topic.name())) {
            throw Errors.TOPIC_AUTHORIZATION_FAILED.exception();
        }
        if (!topic.partitions().containsKey(ref.index())) {
            throw Errors.UNKNOWN_TOPIC_OR_PARTITION.exception();
        }
        return new TopicIdPartition(ref.topicId(), ref.index(), topic.name());
    }

    ShareManager managerOf(TopicIdPartition partition) {
        return partitions.managerOf(partition.topicPartition());
    }

    void onOffer(ShareCursor cursor, Offer offer) {
        Objects.requireNonNull(fetch).onOffer(cursor, offer);
    }

    void onChanged(ShareCursor cursor) {
        turns.add(cursor);
        if (fetch != null) {
            fetch.wake();
        }
    }

    /** Ends a fetch that waits, and releases the member's records. */
    Future<Void> close() {
        if (fetch != null) {
            fetch.abort();
        }
        forgotten.putAll(cursors);
        partitions.limits().sessionPartitions().release(forgotten.size());
        List<Future<Void>> released =
                forgotten.values().stream().map(cursor -> cursor.detach(true)).toList();
        cursors.clear();
        forgotten.clear();
        return Future.all(released).mapEmpty();
    }
}
