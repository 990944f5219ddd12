package dev.klamm.api.transaction;

import dev.klamm.api.access.HandlerRegistry;
import dev.klamm.metadata.MetadataCache;
import dev.klamm.protocol.Apis;
import dev.klamm.transaction.TransactionCoordinator;
import io.vertx.core.Future;
import java.util.function.Function;

/** Registers this package's handlers. */
public final class TransactionHandlers {
    private TransactionHandlers() {}

    /** {@code createTopic} creates an internal topic, and completes once its leaders are known. */
    public static void register(
            HandlerRegistry registry,
            TransactionCoordinator coordinator,
            LocalMarkerWriter markers,
            MetadataCache metadata,
            Function<String, Future<Void>> createTopic) {
        registry.add(Apis.INIT_PRODUCER_ID, new InitProducerIdHandler(coordinator));
        registry.add(Apis.ADD_PARTITIONS_TO_TXN, new AddPartitionsToTxnHandler(coordinator, metadata));
        registry.add(Apis.ADD_OFFSETS_TO_TXN, new AddOffsetsToTxnHandler(coordinator, metadata, createTopic));
        registry.add(Apis.END_TXN, new EndTxnHandler(coordinator));
        registry.add(Apis.WRITE_TXN_MARKERS, new WriteTxnMarkersHandler(markers));
        registry.add(Apis.DESCRIBE_PRODUCERS, new DescribeProducersHandler(markers.partitions()));
        registry.add(Apis.DESCRIBE_TRANSACTIONS, new DescribeTransactionsHandler(coordinator));
        registry.add(Apis.LIST_TRANSACTIONS, new ListTransactionsHandler(coordinator));
    }
}
