package dev.klamm.api.transaction;

import static dev.klamm.api.access.ItemLists.concat;
import static dev.klamm.api.access.ItemLists.mapEach;
import static dev.klamm.api.access.ItemLists.removeRefused;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;
import static org.apache.kafka.common.resource.ResourceType.TOPIC;

import dev.klamm.api.access.AccessContext;
import dev.klamm.api.access.ApiHandler;
import dev.klamm.network.RequestContext;
import dev.klamm.transaction.PartitionsByTopic;
import dev.klamm.transaction.TransactionCoordinator;
import dev.klamm.transaction.TransactionMetadata;
import dev.klamm.transaction.TransactionResult;
import io.vertx.core.Future;
import java.util.Optional;
import org.apache.kafka.common.message.DescribeTransactionsRequestData;
import org.apache.kafka.common.message.DescribeTransactionsResponseData;
import org.apache.kafka.common.message.DescribeTransactionsResponseData.TopicData;
import org.apache.kafka.common.message.DescribeTransactionsResponseData.TransactionState;
import org.apache.kafka.common.protocol.Errors;

/** Shows the latest transaction of each id. */
record DescribeTransactionsHandler(TransactionCoordinator coordinator)
        implements ApiHandler<DescribeTransactionsRequestData, DescribeTransactionsResponseData> {
    @Override
    public Future<DescribeTransactionsResponseData> authorize(
            DescribeTransactionsRequestData request,
            AccessContext<DescribeTransactionsRequestData, DescribeTransactionsResponseData> access) {
        var refused = removeRefused(
                request.transactionalIds(),
                id -> access.checkTransactionalId(DESCRIBE, id),
                (id, error) -> new TransactionState().setTransactionalId(id).setErrorCode(error.code()));
        return access.proceed(request).map(response -> {
            response.transactionStates()
                    .forEach(state -> state.topics().removeIf(topic -> !access.isVisible(TOPIC, topic.topic())));
            return response.setTransactionStates(concat(response.transactionStates(), refused));
        });
    }

    @Override
    public Future<DescribeTransactionsResponseData> handle(
            DescribeTransactionsRequestData request, RequestContext context) {
        var states = mapEach(
                request.transactionalIds(),
                id -> coordinator.describe(id).map(result -> stateOf(result).setTransactionalId(id)));
        return Future.all(states).map(all -> new DescribeTransactionsResponseData().setTransactionStates(all.list()));
    }

    private static TransactionState stateOf(TransactionResult<Optional<TransactionMetadata>> result) {
        Errors ifMissing = result.error() == Errors.NONE ? Errors.TRANSACTIONAL_ID_NOT_FOUND : result.error();
        return result.value()
                .map(DescribeTransactionsHandler::describe)
                .orElseGet(() -> new TransactionState().setErrorCode(ifMissing.code()));
    }

    private static TransactionState describe(TransactionMetadata transaction) {
        var state = new TransactionState()
                .setTransactionState(transaction.phase().wireName())
                .setTransactionTimeoutMs(transaction.timeoutMs())
                .setTransactionStartTimeMs(transaction.startMs())
                .setProducerId(transaction.producer().id())
                .setProducerEpoch(transaction.producer().epoch());
        PartitionsByTopic.of(transaction.partitions())
                .forEach((name, indexes) ->
                        state.topics().add(new TopicData().setTopic(name).setPartitions(indexes)));
        return state;
    }
}
