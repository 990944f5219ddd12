package dev.klamm.api.transaction;

import dev.klamm.api.access.AccessContext;
import dev.klamm.api.access.ApiHandler;
import dev.klamm.coordinator.CoordinatorTopic;
import dev.klamm.metadata.InternalTopic;
import dev.klamm.metadata.MetadataCache;
import dev.klamm.metadata.PartitionInfo;
import dev.klamm.network.RequestContext;
import dev.klamm.transaction.ProducerEpoch;
import dev.klamm.transaction.TransactionCoordinator;
import io.vertx.core.Future;
import java.util.Set;
import java.util.function.Function;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.AddOffsetsToTxnRequestData;
import org.apache.kafka.common.message.AddOffsetsToTxnResponseData;
import org.apache.kafka.common.protocol.Errors;

/** Adds a group's partition of {@code __consumer_offsets} to a transaction. */
record AddOffsetsToTxnHandler(
        TransactionCoordinator coordinator, MetadataCache metadata, Function<String, Future<Void>> createTopic)
        implements ApiHandler<AddOffsetsToTxnRequestData, AddOffsetsToTxnResponseData> {
    private static final int FIRST_VERSION_WITH_FENCED = 2;

    @Override
    public Future<AddOffsetsToTxnResponseData> authorize(
            AddOffsetsToTxnRequestData request,
            AccessContext<AddOffsetsToTxnRequestData, AddOffsetsToTxnResponseData> access) {
        return access.proceedUnless(
                access.checkOffsetsInTransaction(request.transactionalId(), request.groupId()),
                request,
                error -> new AddOffsetsToTxnResponseData().setErrorCode(error.code()));
    }

    @Override
    public Future<AddOffsetsToTxnResponseData> handle(AddOffsetsToTxnRequestData request, RequestContext context) {
        short version = context.version();
        // A producer sends FindCoordinator for the group only after this, so the offsets topic may not exist yet.
        Future<Void> topic = metadata.image().topic(InternalTopic.CONSUMER_OFFSETS) == null
                ? createTopic.apply(InternalTopic.CONSUMER_OFFSETS)
                : Future.succeededFuture();
        return topic.transform(attempt -> add(request))
                .map(error -> new AddOffsetsToTxnResponseData()
                        .setErrorCode(FencedErrors.code(error, version, FIRST_VERSION_WITH_FENCED)));
    }

    private Future<Errors> add(AddOffsetsToTxnRequestData request) {
        PartitionInfo offsets =
                CoordinatorTopic.partitionOf(metadata.image(), InternalTopic.CONSUMER_OFFSETS, request.groupId());
        if (offsets == null) {
            return Future.succeededFuture(Errors.COORDINATOR_LOAD_IN_PROGRESS);
        }
        return coordinator.add(
                request.transactionalId(),
                new ProducerEpoch(request.producerId(), request.producerEpoch()),
                Set.of(new TopicPartition(InternalTopic.CONSUMER_OFFSETS, offsets.index())),
                false);
    }
}
