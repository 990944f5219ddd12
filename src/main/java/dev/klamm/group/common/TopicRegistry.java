package dev.klamm.group.common;

import io.vertx.core.Future;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.Uuid;

/** The source of truth for which topics exist, for when this broker's metadata may be stale or incomplete. */
public interface TopicRegistry {
    /** Stands for the id of a topic that does not exist. Kafka reserves it, so no topic is given it. */
    Uuid DELETED = Uuid.ONE_UUID;

    /**
     * The ids that the topics had at some moment after this call: {@link #DELETED} for one that did not exist, and no
     * entry where that cannot be told. It completes on the coordinator's event loop, and fails if it takes too long.
     */
    Future<Map<String, Uuid>> idsOf(Set<String> topics);

    /** Whether this broker's metadata may be missing a topic's deletion. */
    boolean isMetadataPossiblyStale();
}
