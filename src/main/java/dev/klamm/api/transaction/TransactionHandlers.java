package dev.klamm.api.transaction;

import dev.klamm.metadata.MetadataCache;
import dev.klamm.network.RequestHandler;
import dev.klamm.transaction.TransactionCoordinator;
import io.vertx.core.Future;
import java.util.List;
import java.util.function.Function;

/** The handlers of this package, for the broker to serve. */
public final class TransactionHandlers {
    private TransactionHandlers() {}

    /** {@code createTopic} creates an internal topic, and completes once its leaders are known. */
    public static List<RequestHandler<?, ?>> all(
            TransactionCoordinator coordinator,
            LocalMarkers markers,
            MetadataCache metadata,
            Function<String, Future<Void>> createTopic) {
        return List.of(
                new InitProducerIdHandler(coordinator),
                new AddPartitionsToTxnHandler(coordinator, metadata),
                new AddOffsetsToTxnHandler(coordinator, metadata, createTopic),
                new EndTxnHandler(coordinator),
                new WriteTxnMarkersHandler(markers),
                new DescribeProducersHandler(markers.partitions()),
                new DescribeTransactionsHandler(coordinator),
                new ListTransactionsHandler(coordinator));
    }
}
