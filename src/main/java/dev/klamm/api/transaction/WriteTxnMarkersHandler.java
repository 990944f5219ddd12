package dev.klamm.api.transaction;

import static dev.klamm.api.access.ItemLists.mapEach;
import static io.vertx.core.Future.succeededFuture;
import static org.apache.kafka.common.acl.AclOperation.ALTER;
import static org.apache.kafka.common.acl.AclOperation.CLUSTER_ACTION;
import static org.apache.kafka.common.protocol.Errors.CLUSTER_AUTHORIZATION_FAILED;

import dev.klamm.api.access.AccessContext;
import dev.klamm.api.access.AuditedHandler;
import dev.klamm.network.RequestContext;
import dev.klamm.partition.TxnMarker;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.WriteTxnMarkersRequestData;
import org.apache.kafka.common.message.WriteTxnMarkersRequestData.WritableTxnMarkerTopic;
import org.apache.kafka.common.message.WriteTxnMarkersResponseData;
import org.apache.kafka.common.message.WriteTxnMarkersResponseData.WritableTxnMarkerPartitionResult;
import org.apache.kafka.common.message.WriteTxnMarkersResponseData.WritableTxnMarkerResult;
import org.apache.kafka.common.message.WriteTxnMarkersResponseData.WritableTxnMarkerTopicResult;
import org.apache.kafka.common.protocol.Errors;

/** Ends transactions in this broker's partitions, for a coordinator or for an operator who aborts a hanging one. */
record WriteTxnMarkersHandler(LocalMarkerWriter markers)
        implements AuditedHandler<WriteTxnMarkersRequestData, WriteTxnMarkersResponseData> {
    private static final int TRANSACTIONS_V2 = 2;

    /** A coordinator needs ClusterAction, and an operator who aborts a transaction needs Alter. */
    @Override
    public Future<WriteTxnMarkersResponseData> authorize(
            WriteTxnMarkersRequestData request,
            AccessContext<WriteTxnMarkersRequestData, WriteTxnMarkersResponseData> access) {
        if (access.rights().allowOnCluster(ALTER) || access.mayOnCluster(CLUSTER_ACTION)) {
            return access.proceed(request);
        }
        return succeededFuture(new WriteTxnMarkersResponseData()
                .setMarkers(mapEach(
                        request.markers(),
                        marker -> new WritableTxnMarkerResult()
                                .setProducerId(marker.producerId())
                                .setTopics(mapEach(marker.topics(), WriteTxnMarkersHandler::refusal)))));
    }

    /** Audits only operators, meaning callers without ClusterAction: coordinators send this for every transaction. */
    @Override
    public void audit(
            WriteTxnMarkersRequestData request, WriteTxnMarkersResponseData response, AccessContext<?, ?> access) {
        if (!access.rights().allowOnCluster(CLUSTER_ACTION)) {
            response.markers().stream()
                    .flatMap(marker -> marker.topics().stream())
                    .forEach(topic -> topic.partitions()
                            .forEach(
                                    each -> access.auditChange(each.errorCode(), topic.name(), each.partitionIndex())));
        }
    }

    private static WritableTxnMarkerTopicResult refusal(WritableTxnMarkerTopic topic) {
        return new WritableTxnMarkerTopicResult()
                .setName(topic.name())
                .setPartitions(mapEach(
                        topic.partitionIndexes(),
                        index -> new WritableTxnMarkerPartitionResult()
                                .setPartitionIndex(index)
                                .setErrorCode(CLUSTER_AUTHORIZATION_FAILED.code())));
    }

    @Override
    public Future<WriteTxnMarkersResponseData> handle(WriteTxnMarkersRequestData request, RequestContext context) {
        var response = new WriteTxnMarkersResponseData();
        List<Future<?>> writes = new ArrayList<>();
        for (WriteTxnMarkersRequestData.WritableTxnMarker wanted : request.markers()) {
            var marker = new TxnMarker(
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

    private Future<Errors> write(TopicPartition partition, TxnMarker marker) {
        return marker.producerId() < 0 || marker.producerEpoch() < 0
                ? succeededFuture(Errors.INVALID_REQUEST)
                : markers.write(partition, marker);
    }
}
