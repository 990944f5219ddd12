package dev.klamm.share.session;

import dev.klamm.config.PerGroupSettings;
import dev.klamm.loop.FaultLog;
import dev.klamm.metadata.MetadataCache;
import dev.klamm.share.SharePartitions;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.common.protocol.Errors;
import org.slf4j.LoggerFactory;

/**
 * One connection's share sessions, of which a client has one. They end with the connection, as in Kafka, so they need no
 * lock and no eviction.
 */
public final class ShareSessions {
    private static final FaultLog FAULTS = new FaultLog(LoggerFactory.getLogger(ShareSessions.class));
    private static final int MAX_REFUSAL_DELAY_MS = 1_000;

    private record Member(String groupId, String memberId) {}

    private final SharePartitions partitions;
    private final MetadataCache metadata;
    private final int maxPartitions;
    private final Map<Member, ShareSession> sessions = new LinkedHashMap<>();

    public ShareSessions(SharePartitions partitions, MetadataCache metadata, int maxPartitions) {
        this.partitions = partitions;
        this.metadata = metadata;
        this.maxPartitions = maxPartitions;
    }

    /** To be called once the last request has completed. Fails with Kafka's exception if the whole request is refused. */
    public Future<ShareResult> handle(ShareRequest request) {
        var member = new Member(request.groupId(), request.memberId());
        ShareRequest.Fetch fetch = request.fetch();
        if (request.sessionEpoch() == ShareRequest.OPENING_EPOCH) {
            if (fetch == null) {
                return Future.failedFuture(Errors.INVALID_SHARE_SESSION_EPOCH.exception());
            }
            if (request.partitions().values().stream().anyMatch(batches -> !batches.isEmpty())) {
                return Future.failedFuture(
                        Errors.INVALID_REQUEST.exception("A session's first request cannot acknowledge."));
            }
            if (!sessions.containsKey(member)) {
                if (!partitions.limits().sessions().tryAcquire()) {
                    return refuseLater(
                            fetch,
                            "This broker has all the share sessions that group.share.max.share.sessions allows.");
                }
                sessions.put(
                        member, new ShareSession(member.groupId, member.memberId, partitions, metadata, maxPartitions));
            }
        }
        ShareSession session = sessions.get(member);
        if (session == null) {
            return Future.failedFuture(Errors.SHARE_SESSION_NOT_FOUND.exception());
        }
        boolean closes = request.sessionEpoch() == ShareRequest.CLOSING_EPOCH;
        if (!closes && !session.advanceTo(request.sessionEpoch())) {
            return Future.failedFuture(Errors.INVALID_SHARE_SESSION_EPOCH.exception());
        }
        var result = new ShareResult(
                partitions.settings().get(member.groupId, PerGroupSettings.SHARE_RECORD_LOCK_DURATION_MS));
        // Each partition sees the acknowledgements first. Their writes then overlap the fetch.
        List<Future<Void>> steps = session.acknowledge(request, result);
        if (closes) {
            steps.add(close(member));
        } else if (fetch != null && !session.update(request.partitions().keySet(), fetch.forgotten(), result)) {
            close(member);
            return refuseLater(
                    fetch,
                    "A share session has more partitions than max.request.partitions, or than this broker's heap allows.");
        } else if (fetch != null && fetch.wantsRecords()) {
            steps.add(session.fetch(fetch, request.rights(), result));
        }
        return Future.all(steps).map(result);
    }

    /** For a connection that has closed. */
    public void closeAll() {
        List.copyOf(sessions.keySet()).forEach(this::close);
    }

    private Future<Void> close(Member member) {
        partitions.limits().sessions().release();
        return Objects.requireNonNull(sessions.remove(member)).close();
    }

    /** Clients repeat the request at once. */
    private Future<ShareResult> refuseLater(ShareRequest.Fetch fetch, String reason) {
        FAULTS.warn(reason, "{}", reason);
        Promise<ShareResult> refusal = Promise.promise();
        partitions
                .callerLoop()
                .schedule(
                        Math.max(0, Math.min(fetch.maxWaitMs(), MAX_REFUSAL_DELAY_MS)),
                        () -> refusal.fail(Errors.SHARE_SESSION_LIMIT_REACHED.exception(reason)));
        return refusal.future();
    }
}
