package dev.klamm.api.cluster;

import dev.klamm.metadata.PartitionInfo;
import dev.klamm.metadata.TopicInfo;
import dev.klamm.security.acl.OperationBits;
import java.util.List;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponseBroker;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponsePartition;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponseTopic;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** Builds one Metadata response from one image. */
final class MetadataResponseBuilder {
    private static final short FIRST_VERSION_WITH_LISTENER_ERROR = 6;

    private final ListenerClusterView view;
    private final short version;
    private final boolean withOperations;
    private final MetadataResponseData response = new MetadataResponseData();

    MetadataResponseBuilder(ListenerClusterView view, String clusterId, MetadataRequestData request, short version) {
        this.view = view;
        this.version = version;
        withOperations = request.includeTopicAuthorizedOperations();
        response.setClusterId(clusterId).setControllerId(view.image().controllerId());
        if (request.includeClusterAuthorizedOperations()) {
            response.setClusterAuthorizedOperations(OperationBits.ON_CLUSTER);
        }
        view.forEachBroker((broker, endpoint) -> response.brokers()
                .add(new MetadataResponseBroker()
                        .setNodeId(broker.id())
                        .setHost(endpoint.host())
                        .setPort(endpoint.port())
                        .setRack(broker.rack())));
    }

    MetadataResponseData response() {
        return response;
    }

    void add(TopicInfo topic) {
        MetadataResponseTopic entry = addEntry(topic.name(), topic.id(), Errors.NONE);
        for (PartitionInfo partition : topic.partitions().values()) {
            entry.partitions().add(describe(partition));
        }
    }

    MetadataResponseTopic addEntry(@Nullable String name, Uuid id, Errors error) {
        var entry = new MetadataResponseTopic()
                .setName(name)
                .setTopicId(id)
                .setErrorCode(error.code())
                .setIsInternal(name != null && TopicInfo.isInternal(name));
        if (withOperations) {
            entry.setTopicAuthorizedOperations(OperationBits.ON_TOPIC);
        }
        response.topics().add(entry);
        return entry;
    }

    private MetadataResponsePartition describe(PartitionInfo partition) {
        List<Integer> replicas = listableBrokers(partition.replicas());
        return new MetadataResponsePartition()
                .setErrorCode(errorOf(partition, replicas).code())
                .setPartitionIndex(partition.index())
                .setLeaderId(view.reachableLeader(partition))
                .setLeaderEpoch(partition.leaderEpoch())
                .setReplicaNodes(replicas)
                .setIsrNodes(listableBrokers(partition.isr()))
                .setOfflineReplicas(partition.offlineReplicas());
    }

    /** Version 0 omits unreachable brokers, because its clients look up every id among the response's brokers. */
    private List<Integer> listableBrokers(List<Integer> brokerIds) {
        return version == 0 ? brokerIds.stream().filter(view::isReachable).toList() : brokerIds;
    }

    private Errors errorOf(PartitionInfo partition, List<Integer> shownReplicas) {
        if (view.isReachable(partition.leader())) {
            return shownReplicas.size() < partition.replicas().size() ? Errors.REPLICA_NOT_AVAILABLE : Errors.NONE;
        }
        boolean lacksListener = view.image().broker(partition.leader()) != null;
        return lacksListener && version >= FIRST_VERSION_WITH_LISTENER_ERROR
                ? Errors.LISTENER_NOT_FOUND
                : Errors.LEADER_NOT_AVAILABLE;
    }
}
