package dev.klamm.api.access;

import static dev.klamm.api.access.Pieces.each;
import static dev.klamm.api.access.Pieces.joined;
import static dev.klamm.api.access.Pieces.takeOut;
import static io.vertx.core.Future.succeededFuture;
import static org.apache.kafka.common.acl.AclOperation.ALTER;
import static org.apache.kafka.common.acl.AclOperation.CLUSTER_ACTION;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;
import static org.apache.kafka.common.acl.AclOperation.IDEMPOTENT_WRITE;
import static org.apache.kafka.common.acl.AclOperation.READ;
import static org.apache.kafka.common.acl.AclOperation.WRITE;
import static org.apache.kafka.common.protocol.Errors.CLUSTER_AUTHORIZATION_FAILED;
import static org.apache.kafka.common.protocol.Errors.TRANSACTIONAL_ID_AUTHORIZATION_FAILED;
import static org.apache.kafka.common.resource.ResourceType.TOPIC;
import static org.apache.kafka.common.resource.ResourceType.TRANSACTIONAL_ID;

import dev.klamm.protocol.Apis;
import io.vertx.core.Future;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.message.AddOffsetsToTxnResponseData;
import org.apache.kafka.common.message.AddPartitionsToTxnRequestData;
import org.apache.kafka.common.message.AddPartitionsToTxnResponseData;
import org.apache.kafka.common.message.AddPartitionsToTxnResponseData.AddPartitionsToTxnPartitionResult;
import org.apache.kafka.common.message.AddPartitionsToTxnResponseData.AddPartitionsToTxnTopicResult;
import org.apache.kafka.common.message.DescribeTransactionsRequestData;
import org.apache.kafka.common.message.DescribeTransactionsResponseData;
import org.apache.kafka.common.message.EndTxnResponseData;
import org.apache.kafka.common.message.InitProducerIdRequestData;
import org.apache.kafka.common.message.InitProducerIdResponseData;
import org.apache.kafka.common.message.WriteTxnMarkersRequestData;
import org.apache.kafka.common.message.WriteTxnMarkersRequestData.WritableTxnMarkerTopic;
import org.apache.kafka.common.message.WriteTxnMarkersResponseData;
import org.apache.kafka.common.message.WriteTxnMarkersResponseData.WritableTxnMarkerPartitionResult;
import org.apache.kafka.common.message.WriteTxnMarkersResponseData.WritableTxnMarkerResult;
import org.apache.kafka.common.message.WriteTxnMarkersResponseData.WritableTxnMarkerTopicResult;
import org.apache.kafka.common.protocol.Errors;

/** The requests about producer ids and transactions. */
final class TransactionGuards {
    private static final short FIRST_ADD_FOR_BROKERS = 4;

    private TransactionGuards() {}

    static void declare(Guards guards) {
        guards.add(Apis.INIT_PRODUCER_ID, TransactionGuards::initProducerId);
        guards.add(Apis.ADD_PARTITIONS_TO_TXN, TransactionGuards::addPartitions);
        guards.add(Apis.ADD_OFFSETS_TO_TXN, (request, visit) -> {
            Errors error = objection(visit, request.transactionalId(), request.groupId());
            return error == Errors.NONE
                    ? visit.pass(request)
                    : succeededFuture(new AddOffsetsToTxnResponseData().setErrorCode(error.code()));
        });
        guards.add(Apis.END_TXN, (request, visit) -> {
            Errors error = objection(visit, WRITE, request.transactionalId());
            return error == Errors.NONE
                    ? visit.pass(request)
                    : succeededFuture(new EndTxnResponseData().setErrorCode(error.code()));
        });
        guards.add(Apis.WRITE_TXN_MARKERS, TransactionGuards::writeMarkers);
        guards.add(Apis.DESCRIBE_TRANSACTIONS, TransactionGuards::describe);
        guards.add(
                Apis.LIST_TRANSACTIONS,
                (request, visit) -> visit.pass(request)
                        .map(response -> response.setTransactionStates(Pieces.only(
                                response.transactionStates(),
                                state -> visit.sees(TRANSACTIONAL_ID, state.transactionalId())))));
    }

    static Errors objection(Visit<?, ?> visit, AclOperation operation, String id) {
        return visit.may(operation, TRANSACTIONAL_ID, id) ? Errors.NONE : TRANSACTIONAL_ID_AUTHORIZATION_FAILED;
    }

    /** To a group's offsets in a transaction. */
    static Errors objection(Visit<?, ?> visit, String id, String group) {
        Errors error = objection(visit, WRITE, id);
        return error == Errors.NONE ? GroupGuards.objection(visit, READ, group) : error;
    }

    private static Future<InitProducerIdResponseData> initProducerId(
            InitProducerIdRequestData request, Visit<InitProducerIdRequestData, InitProducerIdResponseData> visit) {
        String id = request.transactionalId();
        Errors error;
        if (id != null) {
            error = objection(visit, WRITE, id);
        } else {
            error = visit.rights().allowOnSome(WRITE, TOPIC) || visit.mayOnCluster(IDEMPOTENT_WRITE)
                    ? Errors.NONE
                    : CLUSTER_AUTHORIZATION_FAILED;
        }
        return error == Errors.NONE
                ? visit.pass(request)
                : succeededFuture(new InitProducerIdResponseData()
                        .setErrorCode(error.code())
                        .setProducerEpoch((short) -1));
    }

    /** A producer's partitions are added all together or not at all. */
    private static Future<AddPartitionsToTxnResponseData> addPartitions(
            AddPartitionsToTxnRequestData request,
            Visit<AddPartitionsToTxnRequestData, AddPartitionsToTxnResponseData> visit) {
        var response = new AddPartitionsToTxnResponseData();
        if (visit.version() >= FIRST_ADD_FOR_BROKERS) {
            return visit.mayOnCluster(CLUSTER_ACTION)
                    ? visit.pass(request)
                    : succeededFuture(response.setErrorCode(CLUSTER_AUTHORIZATION_FAILED.code()));
        }
        Errors whole = objection(visit, WRITE, request.v3AndBelowTransactionalId());
        boolean allowed = whole == Errors.NONE;
        for (var topic : request.v3AndBelowTopics()) {
            Errors error = whole != Errors.NONE ? whole : visit.objection(WRITE, topic.name());
            allowed &= error == Errors.NONE;
            short code = (error == Errors.NONE ? Errors.OPERATION_NOT_ATTEMPTED : error).code();
            var result = new AddPartitionsToTxnTopicResult().setName(topic.name());
            topic.partitions()
                    .forEach(index -> result.resultsByPartition()
                            .add(new AddPartitionsToTxnPartitionResult()
                                    .setPartitionIndex(index)
                                    .setPartitionErrorCode(code)));
            response.resultsByTopicV3AndBelow().add(result);
        }
        return allowed ? visit.pass(request) : succeededFuture(response);
    }

    /** From a coordinator, or from an operator who aborts a transaction. */
    private static Future<WriteTxnMarkersResponseData> writeMarkers(
            WriteTxnMarkersRequestData request, Visit<WriteTxnMarkersRequestData, WriteTxnMarkersResponseData> visit) {
        if (visit.rights().allowOnCluster(ALTER) || visit.mayOnCluster(CLUSTER_ACTION)) {
            return visit.pass(request);
        }
        return succeededFuture(new WriteTxnMarkersResponseData()
                .setMarkers(each(
                        request.markers(),
                        marker -> new WritableTxnMarkerResult()
                                .setProducerId(marker.producerId())
                                .setTopics(each(marker.topics(), TransactionGuards::refusal)))));
    }

    private static WritableTxnMarkerTopicResult refusal(WritableTxnMarkerTopic topic) {
        return new WritableTxnMarkerTopicResult()
                .setName(topic.name())
                .setPartitions(each(
                        topic.partitionIndexes(),
                        index -> new WritableTxnMarkerPartitionResult()
                                .setPartitionIndex(index)
                                .setErrorCode(CLUSTER_AUTHORIZATION_FAILED.code())));
    }

    private static Future<DescribeTransactionsResponseData> describe(
            DescribeTransactionsRequestData request,
            Visit<DescribeTransactionsRequestData, DescribeTransactionsResponseData> visit) {
        var refused = takeOut(
                request.transactionalIds(),
                id -> objection(visit, DESCRIBE, id),
                (id, error) -> new DescribeTransactionsResponseData.TransactionState()
                        .setTransactionalId(id)
                        .setErrorCode(error.code()));
        return visit.pass(request).map(response -> {
            response.transactionStates()
                    .forEach(state -> state.topics().removeIf(topic -> !visit.sees(TOPIC, topic.topic())));
            return response.setTransactionStates(joined(response.transactionStates(), refused));
        });
    }
}
