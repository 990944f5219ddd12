package dev.klamm.api.cluster;

import dev.klamm.metadata.BrokerInfo;
import dev.klamm.metadata.ClusterImage;
import dev.klamm.metadata.Endpoint;
import dev.klamm.metadata.MetadataCache;
import dev.klamm.metadata.PartitionInfo;
import dev.klamm.network.ClientConnection;
import io.vertx.core.Future;
import java.util.function.BiConsumer;
import org.apache.kafka.common.internals.Topic;
import org.apache.kafka.common.protocol.Errors;

/** The cluster as the clients of one listener can reach it. */
record ListenerClusterView(ClusterImage image, String listener) {
    private static final long FIRST_IMAGE_WAIT_MS = 5_000;

    /**
     * Waits briefly for the first metadata image. A broker listens before its first UpdateMetadata arrives, and a
     * response at that point would list no topics and make the client back off.
     */
    static Future<ListenerClusterView> of(MetadataCache metadata, ClientConnection connection) {
        Future<?> firstImage = isInformed(metadata.image())
                ? Future.succeededFuture()
                : metadata.await(connection.context(), ListenerClusterView::isInformed, FIRST_IMAGE_WAIT_MS);
        return firstImage.map(ignored -> new ListenerClusterView(metadata.image(), connection.listenerName()));
    }

    static boolean isInformed(ClusterImage image) {
        return !image.brokers().isEmpty();
    }

    void forEachBroker(BiConsumer<BrokerInfo, Endpoint> action) {
        for (BrokerInfo broker : image.brokers()) {
            Endpoint endpoint = broker.endpoint(listener);
            if (endpoint != null) {
                action.accept(broker, endpoint);
            }
        }
    }

    boolean isReachable(int brokerId) {
        return image.endpoint(brokerId, listener) != null;
    }

    int reachableLeader(PartitionInfo partition) {
        return isReachable(partition.leader()) ? partition.leader() : PartitionInfo.NO_LEADER;
    }

    /** The error for a topic that is not in the image. Before the first UpdateMetadata, the topic may well exist. */
    Errors errorForMissingTopic(String topic) {
        if (!Topic.isValid(topic)) {
            return Errors.INVALID_TOPIC_EXCEPTION;
        }
        return isInformed(image) ? Errors.UNKNOWN_TOPIC_OR_PARTITION : Errors.LEADER_NOT_AVAILABLE;
    }
}
