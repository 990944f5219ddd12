package dev.klamm.api.transaction;

import dev.klamm.network.RequestContext;
import dev.klamm.network.RequestHandler;
import dev.klamm.partition.Marker;
import dev.klamm.protocol.Api;
import dev.klamm.protocol.Apis;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.WriteTxnMarkersRequestData;
import org.apache.kafka.common.message.WriteTxnMarkersResponseData;
import org.apache.kafka.common.message.WriteTxnMarkersResponseData.WritableTxnMarkerPartitionResult;
import org.apache.kafka.common.message.WriteTxnMarkersResponseData.WritableTxnMarkerResult;
import org.apache.kafka.common.message.WriteTxnMarkersResponseData.WritableTxnMarkerTopicResult;
import org.apache.kafka.common.protocol.Errors;

/** Ends transactions in this broker's partitions, for a coordinator or for an operator who aborts a hanging one. */
record WriteTxnMarkersHandler(LocalMarkers markers)
        implements RequestHandler<WriteTxnMarkersRequestData, WriteTxnMarkersResponseData> {
    private static final int TRANSACTIONS_V2 = 2;

    @Override
    public Api<WriteTxnMarkersRequestData, WriteTxnMarkersResponseData> api() {
        return Apis.WRITE_TXN_MARKERS;
    }

    @Override
    public Future<WriteTxnMarkersResponseData> handle(WriteTxnMarkersRequestData request, RequestContext context) {
        var response = new WriteTxnMarkersResponseData();
        List<Future<?>> writes = new ArrayList<>();
        for (WriteTxnMarkersRequestData.WritableTxnMarker wanted : request.markers()) {
            var marker = new Marker(
                    wanted.producerId(),
                    wanted.producerEpoch(),
                    wanted.transactionResult(),
                    wanted.coordinatorEpoch(),
                    wanted.transactionVersion() >= TRANSACTIONS_V2);
            var markerResult = new WritableTxnMarkerResult().setProducerId(marker.producerId());
            response.markers().add(markerResult);
            for (WriteTxnMarkersRequestData.WritableTxnMarkerTopic topic : wanted.topics()) {
                var topicResult = new WritableTxnMarkerTopicResult().setName(topic.name());
                markerResult.topics().add(topicResult);
                for (int index : topic.partitionIndexes()) {
                    var result = new WritableTxnMarkerPartitionResult().setPartitionIndex(index);
                    topicResult.partitions().add(result);
                    writes.add(write(new TopicPartition(topic.name(), index), marker)
                            .map(error -> result.setErrorCode(error.code())));
                }
            }
        }
        return Future.all(writes).map(response);
    }

    private Future<Errors> write(TopicPartition partition, Marker marker) {
        return marker.producerId() < 0 || marker.producerEpoch() < 0
                ? Future.succeededFuture(Errors.INVALID_REQUEST)
                : markers.write(partition, marker);
    }
}
