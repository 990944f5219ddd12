package dev.klamm.share.state;

import io.vertx.core.json.Json;
import org.apache.kafka.common.Uuid;

/** Names a share partition: one group's view of one partition. A recreated topic has another id, and so other state. */
public record ShareKey(String groupId, Uuid topicId, int partition) {
    /** As in FindCoordinator. Its hash chooses the partition of {@code __share_group_state}. */
    public String coordinatorKey() {
        return groupId + ":" + topicId + ":" + partition;
    }

    /** For logs, where the group id must stay one quoted text. */
    @Override
    public String toString() {
        return "Share partition " + topicId + "-" + partition + " of the group " + Json.encode(groupId);
    }

    /** Whether the text is a {@link #coordinatorKey}. The group id may have colons itself. */
    public static boolean isCoordinatorKey(String text) {
        int beforePartition = text.lastIndexOf(':');
        int beforeTopic = text.lastIndexOf(':', beforePartition - 1);
        if (beforeTopic < 0 || text.substring(0, beforeTopic).isBlank()) {
            return false;
        }
        try {
            var unusedId = Uuid.fromString(text.substring(beforeTopic + 1, beforePartition));
            var unusedPartition = Integer.parseInt(text.substring(beforePartition + 1));
            return true;
        } catch (IllegalArgumentException malformed) {
            return false;
        }
    }
}
