package dev.klamm.transaction;

import dev.klamm.metadata.Features;
import dev.klamm.partition.TxnMarker;
import dev.klamm.peer.Peer;
import dev.klamm.protocol.Apis;
import io.vertx.core.Future;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.WriteTxnMarkersRequestData;
import org.apache.kafka.common.message.WriteTxnMarkersRequestData.WritableTxnMarker;
import org.apache.kafka.common.message.WriteTxnMarkersRequestData.WritableTxnMarkerTopic;
import org.apache.kafka.common.message.WriteTxnMarkersResponseData;
import org.apache.kafka.common.protocol.Errors;

/** WriteTxnMarkers as a coordinator sends it. Until the cluster is finalized, the other broker may be Kafka 3.9. */
record MarkerProtocol(Features features, long timeoutMs) implements InterBrokerSender.Protocol<TxnMarker> {
    private record Target(long producerId, TopicPartition partition) {}

    @Override
    public Object keyOf(TxnMarker marker) {
        return marker.producerId();
    }

    @Override
    public Future<BiFunction<TxnMarker, TopicPartition, Errors>> ask(
            Peer peer, Map<TxnMarker, Set<TopicPartition>> markers) {
        var request = new WriteTxnMarkersRequestData();
        markers.forEach((marker, partitions) -> {
            var entry = new WritableTxnMarker()
                    .setProducerId(marker.producerId())
                    .setProducerEpoch(marker.producerEpoch())
                    .setTransactionResult(marker.commits())
                    .setCoordinatorEpoch(marker.coordinatorEpoch())
                    .setTransactionVersion((byte) (marker.bumpsEpoch() ? 2 : 0));
            PartitionsByTopic.of(partitions)
                    .forEach((name, indexes) -> entry.topics()
                            .add(new WritableTxnMarkerTopic().setName(name).setPartitionIndexes(indexes)));
            request.markers().add(entry);
        });
        short version = (short) (features.isFinalized() ? 2 : 1);
        return peer.send(Apis.WRITE_TXN_MARKERS, version, request, timeoutMs).map(MarkerProtocol::errorsIn);
    }

    private static BiFunction<TxnMarker, TopicPartition, Errors> errorsIn(WriteTxnMarkersResponseData response) {
        Map<Target, Errors> errors = new HashMap<>();
        for (var marker : response.markers()) {
            for (var topic : marker.topics()) {
                for (var result : topic.partitions()) {
                    var partition = new TopicPartition(topic.name(), result.partitionIndex());
                    errors.put(new Target(marker.producerId(), partition), Errors.forCode(result.errorCode()));
                }
            }
        }
        return (marker, partition) ->
                errors.getOrDefault(new Target(marker.producerId(), partition), Errors.UNKNOWN_SERVER_ERROR);
    }
}
