package dev.klamm.transaction;

import dev.klamm.metadata.Features;
import dev.klamm.metadata.MetadataCache;
import dev.klamm.metrics.Metrics;
import dev.klamm.partition.TxnMarker;
import dev.klamm.partition.internal.InternalLogs;
import io.vertx.core.Future;
import java.util.function.BiFunction;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.protocol.Errors;

/**
 * The components of its own broker that a coordinator uses.
 *
 * @param localMarkers writes a marker to a partition that is led here, and gives WriteTxnMarkers' error on any thread
 */
public record TransactionDependencies(
        int brokerId,
        MetadataCache metadata,
        Features features,
        Metrics metrics,
        InternalLogs logs,
        BiFunction<TopicPartition, TxnMarker, Future<Errors>> localMarkers) {}
