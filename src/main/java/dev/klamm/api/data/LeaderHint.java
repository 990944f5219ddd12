package dev.klamm.api.data;

import dev.klamm.metadata.BrokerInfo;
import dev.klamm.metadata.ClusterImage;
import dev.klamm.metadata.Endpoint;
import dev.klamm.metadata.PartitionInfo;
import java.util.Optional;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.message.ProduceResponseData;
import org.apache.kafka.common.message.ShareAcknowledgeResponseData;
import org.apache.kafka.common.message.ShareFetchResponseData;
import org.apache.kafka.common.protocol.Errors;

/** The current leader, for a client that asked the wrong broker. It saves a Metadata request (KIP-951). */
public record LeaderHint(BrokerInfo leader, Endpoint endpoint, int leaderEpoch) {
    public static Optional<LeaderHint> after(
            Errors error, TopicPartition partition, ClusterImage image, String listener) {
        if (error != Errors.NOT_LEADER_OR_FOLLOWER && error != Errors.FENCED_LEADER_EPOCH) {
            return Optional.empty();
        }
        PartitionInfo info = image.partition(partition.topic(), partition.partition());
        BrokerInfo leader = info == null ? null : image.broker(info.leader());
        if (info == null || leader == null) {
            return Optional.empty();
        }
        return Optional.ofNullable(leader.endpoint(listener))
                .map(endpoint -> new LeaderHint(leader, endpoint, info.leaderEpoch()));
    }

    void addTo(ProduceResponseData.PartitionProduceResponse partition, ProduceResponseData response) {
        partition.currentLeader().setLeaderId(leader.id()).setLeaderEpoch(leaderEpoch);
        if (response.nodeEndpoints().find(leader.id()) == null) {
            response.nodeEndpoints()
                    .add(new ProduceResponseData.NodeEndpoint()
                            .setNodeId(leader.id())
                            .setHost(endpoint.host())
                            .setPort(endpoint.port())
                            .setRack(leader.rack()));
        }
    }

    void addTo(FetchResponseData.PartitionData partition, FetchResponseData response) {
        partition.currentLeader().setLeaderId(leader.id()).setLeaderEpoch(leaderEpoch);
        if (response.nodeEndpoints().find(leader.id()) == null) {
            response.nodeEndpoints()
                    .add(new FetchResponseData.NodeEndpoint()
                            .setNodeId(leader.id())
                            .setHost(endpoint.host())
                            .setPort(endpoint.port())
                            .setRack(leader.rack()));
        }
    }

    public void addTo(ShareFetchResponseData.PartitionData partition, ShareFetchResponseData response) {
        partition.currentLeader().setLeaderId(leader.id()).setLeaderEpoch(leaderEpoch);
        if (response.nodeEndpoints().find(leader.id()) == null) {
            var node = new ShareFetchResponseData.NodeEndpoint()
                    .setNodeId(leader.id())
                    .setRack(leader.rack());
            response.nodeEndpoints().add(node.setHost(endpoint.host()).setPort(endpoint.port()));
        }
    }

    public void addTo(ShareAcknowledgeResponseData.PartitionData partition, ShareAcknowledgeResponseData response) {
        partition.currentLeader().setLeaderId(leader.id()).setLeaderEpoch(leaderEpoch);
        if (response.nodeEndpoints().find(leader.id()) == null) {
            var node = new ShareAcknowledgeResponseData.NodeEndpoint()
                    .setNodeId(leader.id())
                    .setRack(leader.rack());
            response.nodeEndpoints().add(node.setHost(endpoint.host()).setPort(endpoint.port()));
        }
    }
}
