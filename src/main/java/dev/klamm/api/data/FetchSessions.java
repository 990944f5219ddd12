package dev.klamm.api.data;

import dev.klamm.metadata.MetadataCache;
import dev.klamm.network.ClientConnection;
import dev.klamm.partition.Partitions;
import io.vertx.core.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * One connection's side of incremental fetching (KIP-227). A connection keeps one session, which ends with it or when
 * the client asks for another. So a session needs no lock and no eviction, and a client that asks for a new one at
 * every poll displaces only its own.
 */
final class FetchSessions implements ClientConnection.Attachment {
    private static final int NO_SESSION = 0;
    static final int OPENING_EPOCH = 0;
    static final int CLOSING_EPOCH = -1;

    private final Partitions partitions;
    private final MetadataCache metadata;
    private final Semaphore sessionSlots;
    private final int maxPartitions;

    /** The client's session, or a temporary one for its latest sessionless fetch. */
    private @Nullable FetchSession session;

    private int sessionId = NO_SESSION;
    private int nextEpoch;
    private boolean usesTopicIds;
    private boolean holdsSlot;

    FetchSessions(Partitions partitions, MetadataCache metadata, Semaphore sessionSlots, int maxPartitions) {
        this.maxPartitions = maxPartitions;
        this.partitions = partitions;
        this.metadata = metadata;
        this.sessionSlots = sessionSlots;
    }

    /** A throttled fetch reads nothing and opens no session. An open session still applies its partition changes. */
    Future<FetchResponseData> fetch(FetchRequestData request, FetchParams params, boolean throttled) {
        int epoch = request.sessionEpoch();
        if (epoch == OPENING_EPOCH || epoch == CLOSING_EPOCH) {
            closeSession();
            return throttled ? Future.succeededFuture(new FetchResponseData()) : fetchInFull(request, params);
        }
        if (session == null || sessionId == NO_SESSION || request.sessionId() != sessionId) {
            return refuse(Errors.FETCH_SESSION_ID_NOT_FOUND);
        }
        if (epoch != nextEpoch) {
            return refuse(Errors.INVALID_FETCH_SESSION_EPOCH);
        }
        if (usesTopicIds != FetchCursor.usesTopicIds(params.version())) {
            return refuse(Errors.FETCH_SESSION_TOPIC_ID_ERROR);
        }
        nextEpoch = epoch == Integer.MAX_VALUE ? 1 : epoch + 1;
        session.update(request);
        if (session.size() > maxPartitions && !params.reader().isFollower()) {
            closeSession();
            return refuse(Errors.FETCH_SESSION_ID_NOT_FOUND);
        }
        return (throttled ? Future.succeededFuture(new FetchResponseData()) : session.fetch(params, false))
                .map(response -> response.setSessionId(request.sessionId()));
    }

    private Future<FetchResponseData> fetchInFull(FetchRequestData request, FetchParams params) {
        var fresh = new FetchSession(partitions, metadata);
        session = fresh;
        if (request.sessionEpoch() == OPENING_EPOCH && !request.topics().isEmpty()) {
            // A follower always gets a session, without using a cache slot. There are few followers, and without a
            // session each of their fetches would name every partition.
            holdsSlot = !params.reader().isFollower() && sessionSlots.tryAcquire();
            if (holdsSlot || params.reader().isFollower()) {
                sessionId = ThreadLocalRandom.current().nextInt(1, Integer.MAX_VALUE);
                nextEpoch = 1;
                usesTopicIds = FetchCursor.usesTopicIds(params.version());
            }
        }
        int id = sessionId;
        fresh.update(request);
        return fresh.fetch(params, true).map(response -> {
            if (id == NO_SESSION) {
                fresh.close();
            }
            return response.setSessionId(id);
        });
    }

    @Override
    public void onConnectionClosed() {
        closeSession();
    }

    private void closeSession() {
        if (session != null) {
            session.close();
        }
        if (holdsSlot) {
            sessionSlots.release();
        }
        session = null;
        sessionId = NO_SESSION;
        holdsSlot = false;
    }

    private static Future<FetchResponseData> refuse(Errors error) {
        return Future.succeededFuture(new FetchResponseData().setErrorCode(error.code()));
    }
}
