package dev.klamm.partition.control;

import dev.klamm.config.Settings;
import dev.klamm.log.files.EpochEnd;
import dev.klamm.metadata.BrokerInfo;
import dev.klamm.metadata.Endpoint;
import dev.klamm.partition.BrokerContext;
import dev.klamm.peer.Peer;
import dev.klamm.protocol.Apis;
import dev.klamm.zookeeper.znode.PartitionStateZnode;
import io.vertx.core.Future;
import java.util.List;
import java.util.function.Function;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.OffsetForLeaderEpochRequestData;
import org.apache.kafka.common.message.OffsetForLeaderEpochRequestData.OffsetForLeaderPartition;
import org.apache.kafka.common.message.OffsetForLeaderEpochRequestData.OffsetForLeaderTopic;
import org.apache.kafka.common.message.OffsetForLeaderEpochResponseData.EpochEndOffset;
import org.apache.kafka.common.protocol.Errors;

/** Sends OffsetForLeaderEpoch for a stray log, to learn how much of it the partition's leader has too. */
record LeaderEpochQueries(BrokerContext broker, Function<Endpoint, Peer> dial) {
    private static final short VERSION = 4;

    /** Where the epoch ends in the leader's log. Fails unless the state's leader responds in the state's epoch. */
    Future<EpochEnd> endOf(int epoch, TopicPartition partition, PartitionStateZnode state) {
        BrokerInfo leader = broker.metadata().image().broker(state.leader());
        Endpoint address =
                leader == null ? null : leader.endpoint(broker.config().interBrokerListenerName());
        if (address == null) {
            return Future.failedFuture(Errors.LEADER_NOT_AVAILABLE.exception());
        }
        var query = new OffsetForLeaderPartition()
                .setPartition(partition.partition())
                .setCurrentLeaderEpoch(state.leaderEpoch())
                .setLeaderEpoch(epoch);
        var request =
                new OffsetForLeaderEpochRequestData().setReplicaId(broker.self().id());
        request.topics()
                .add(new OffsetForLeaderTopic().setTopic(partition.topic()).setPartitions(List.of(query)));
        Peer peer = dial.apply(address);
        long timeoutMs = broker.config().get(Settings.CONTROLLER_SOCKET_TIMEOUT_MS);
        return peer.send(Apis.OFFSET_FOR_LEADER_EPOCH, VERSION, request, timeoutMs)
                .andThen(done -> peer.close())
                .map(response -> {
                    EpochEndOffset end = response.topics()
                            .find(partition.topic())
                            .partitions()
                            .get(0);
                    Errors.forCode(end.errorCode()).maybeThrow();
                    return new EpochEnd(end.leaderEpoch(), end.endOffset());
                });
    }
}
