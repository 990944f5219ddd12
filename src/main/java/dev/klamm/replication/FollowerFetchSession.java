package dev.klamm.replication;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.FetchRequestData;
import org.jspecify.annotations.Nullable;

/** A follower's side of an incremental fetch session: it tells the leader only what changed since the last request. */
final class FollowerFetchSession {
    private static final int NO_SESSION = 0;

    private final int partitionMaxBytes;
    private final Map<FollowedPartition.Key, FollowedPartition> wanted = new LinkedHashMap<>();
    private final Set<FollowedPartition.Key> changed = new LinkedHashSet<>();
    private int sessionId = NO_SESSION;
    /** Zero asks for a new session, with a request that names every partition. */
    private int epoch;

    FollowerFetchSession(int partitionMaxBytes) {
        this.partitionMaxBytes = partitionMaxBytes;
    }

    boolean isEmpty() {
        return wanted.isEmpty();
    }

    /** Null unless the partition is fetched and the leader knows its present position. */
    @Nullable
    FollowedPartition unchanged(FollowedPartition.Key key) {
        return changed.contains(key) ? null : wanted.get(key);
    }

    /** Adds the partition, or notes that its position moved. */
    void put(FollowedPartition followed) {
        wanted.put(followed.key, followed);
        changed.add(followed.key);
    }

    void remove(FollowedPartition followed) {
        if (wanted.remove(followed.key, followed)) {
            changed.add(followed.key);
        }
    }

    FetchRequestData nextRequest() {
        var request = new FetchRequestData().setSessionId(sessionId).setSessionEpoch(epoch);
        Map<Uuid, FetchRequestData.FetchTopic> topics = new HashMap<>();
        for (FollowedPartition.Key key : epoch == 0 ? wanted.keySet() : changed) {
            FollowedPartition followed = wanted.get(key);
            if (followed == null) {
                var forgotten = new FetchRequestData.ForgottenTopic().setTopicId(key.topicId());
                forgotten.partitions().add(key.index());
                request.forgottenTopicsData().add(forgotten);
                continue;
            }
            FetchRequestData.FetchTopic topic =
                    topics.computeIfAbsent(key.topicId(), id -> new FetchRequestData.FetchTopic().setTopicId(id));
            if (topic.partitions().isEmpty()) {
                request.topics().add(topic);
            }
            topic.partitions()
                    .add(new FetchRequestData.FetchPartition()
                            .setPartition(key.index())
                            .setCurrentLeaderEpoch(followed.leaderEpoch)
                            .setFetchOffset(followed.position.endOffset())
                            .setLastFetchedEpoch(followed.position.lastBatchEpoch())
                            .setLogStartOffset(followed.position.startOffset())
                            .setPartitionMaxBytes(partitionMaxBytes));
        }
        changed.clear();
        return request;
    }

    void onResponse(int responseSessionId) {
        sessionId = responseSessionId;
        epoch = sessionId == NO_SESSION ? 0 : Math.max(1, epoch + 1);
    }

    /** After a failed request the leader's session state is unknown, so the next request is a full fetch. */
    void reset() {
        epoch = 0;
    }
}
