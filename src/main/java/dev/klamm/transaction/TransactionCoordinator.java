package dev.klamm.transaction;

import dev.klamm.capacity.Capacity;
import dev.klamm.capacity.Limit;
import dev.klamm.config.BrokerConfig;
import dev.klamm.config.Settings;
import dev.klamm.coordinator.CoordinatorRecord;
import dev.klamm.coordinator.CoordinatorRuntime;
import dev.klamm.coordinator.CoordinatorTopic;
import dev.klamm.log.io.BlockingExecutor;
import dev.klamm.loop.Loop;
import dev.klamm.metadata.Endpoint;
import dev.klamm.metadata.InternalTopic;
import dev.klamm.metadata.PartitionInfo;
import dev.klamm.partition.TxnVerification;
import dev.klamm.partition.TxnVerifier;
import dev.klamm.peer.Peer;
import io.vertx.core.Future;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.ListTransactionsResponseData.TransactionState;
import org.apache.kafka.common.protocol.Errors;

/**
 * Coordinates the transactional ids whose partitions of {@code __transaction_state} this broker leads. Build it before
 * the broker registers. Any thread may call it. A Kafka error is part of the result; only a bug fails a future.
 */
public final class TransactionCoordinator implements TxnVerifier {
    /** How long a record of the coordinator, or a marker, waits for its replicas. */
    public static final long COMMIT_TIMEOUT_MS = 10_000;

    private final Loop loop;
    private final TransactionDependencies dependencies;
    private final Config transactionConfig;
    private final Supplier<Future<Long>> producerIds;
    private final ClusterTransactionPeers cluster;
    private final CoordinatorRuntime<TransactionShard> runtime;

    /** {@code peers} opens a connection for use on the loop. */
    public TransactionCoordinator(
            BrokerConfig config,
            TransactionDependencies dependencies,
            Loop loop,
            BlockingExecutor workers,
            Function<Endpoint, Peer> peers,
            Supplier<Future<Long>> producerIds) {
        this.loop = loop;
        this.dependencies = dependencies;
        this.producerIds = producerIds;
        this.transactionConfig = Config.of(config);
        this.cluster =
                new ClusterTransactionPeers(loop, dependencies, config.interBrokerListenerName(), peers, producerIds);
        var meters = new TransactionMeters(dependencies.metrics());
        Capacity capacity = Capacity.of(
                Limit.TRANSACTIONAL_IDS,
                config,
                () -> CoordinatorTopic.heapShare(
                        dependencies.metadata().image(),
                        InternalTopic.TRANSACTION_STATE,
                        dependencies.brokerId(),
                        Limit.heapBytesForLimits()));
        capacity.exportTo(dependencies.metrics());
        var topic = new CoordinatorTopic(
                InternalTopic.TRANSACTION_STATE,
                Math.min(
                        config.get(Settings.MESSAGE_MAX_BYTES),
                        config.get(Settings.TRANSACTION_STATE_LOG_SEGMENT_BYTES)),
                COMMIT_TIMEOUT_MS,
                config.get(Settings.TRANSACTION_STATE_LOG_LOAD_BUFFER_SIZE));
        this.runtime = new CoordinatorRuntime<>(
                loop,
                workers,
                dependencies.logs(),
                dependencies.metadata(),
                topic,
                (writer, timers) -> new TransactionShard(
                        new TransactionContext(transactionConfig, writer, timers, cluster, meters, capacity)));
        runtime.followLeadership();
    }

    /** An idempotent producer gets a new id, also if it had one before. */
    public Future<TransactionResult<ProducerEpoch>> initIdempotent() {
        return producerIds
                .get()
                .map(id -> TransactionResult.of(ProducerEpoch.first(id)))
                .otherwise(TransactionResult.noProducer(Errors.COORDINATOR_LOAD_IN_PROGRESS));
    }

    /** Aborts the id's open transaction, and fences its producer. {@code claimant} is NONE for a new producer. */
    public Future<TransactionResult<ProducerEpoch>> init(
            String transactionalId, ProducerEpoch claimant, int timeoutMs) {
        if (isValid(transactionalId) && (timeoutMs <= 0 || timeoutMs > transactionConfig.maxTimeoutMs())) {
            return Future.succeededFuture(TransactionResult.noProducer(Errors.INVALID_TRANSACTION_TIMEOUT));
        }
        return run(transactionalId, new TransactionRule.Init(claimant, timeoutMs));
    }

    /** Adds all of the partitions or none. With {@code verifyOnly}, it says whether all have been added. */
    public Future<Errors> add(
            String transactionalId, ProducerEpoch claimant, Set<TopicPartition> partitions, boolean verifyOnly) {
        return run(transactionalId, new TransactionRule.Add(claimant, partitions, verifyOnly))
                .map(TransactionResult::error);
    }

    /** Gives the id and epoch for the next transaction once the outcome is stored. The markers follow. */
    public Future<TransactionResult<ProducerEpoch>> end(
            String transactionalId, ProducerEpoch claimant, boolean commits, boolean bumpsEpoch) {
        return run(transactionalId, new TransactionRule.End(claimant, commits, bumpsEpoch));
    }

    /** Asks the id's coordinator to verify or add the partition. If that is this broker, no request is sent. */
    @Override
    public Future<Errors> verify(TxnVerification verification, TopicPartition partition) {
        String id = verification.transactionalId();
        PartitionInfo statePartition =
                CoordinatorTopic.partitionOf(dependencies.metadata().image(), InternalTopic.TRANSACTION_STATE, id);
        if (statePartition == null || statePartition.leader() == dependencies.brokerId() || !isValid(id)) {
            var claimant = new ProducerEpoch(verification.producerId(), verification.producerEpoch());
            return add(id, claimant, Set.of(partition), !verification.adds());
        }
        var destination = new TopicPartition(InternalTopic.TRANSACTION_STATE, statePartition.index());
        return loop.call(
                () -> Future.future(result -> cluster.verify(destination, verification, partition, result::complete)));
    }

    public Future<TransactionResult<Optional<TransactionMetadata>>> describe(String transactionalId) {
        return run(
                transactionalId,
                error -> new TransactionResult<>(error, Optional.empty()),
                (shard, now, reply) ->
                        reply.accept(TransactionResult.of(Optional.ofNullable(shard.describe(transactionalId)))));
    }

    /** The ids on this broker that pass the filter, in order, or none while some are still loading. */
    public Future<TransactionResult<List<TransactionState>>> list(Predicate<TransactionMetadata> filter) {
        return runtime.<TransactionResult<List<TransactionState>>>runOnAll(
                        error -> new TransactionResult<>(error, List.of()),
                        (shard, now, reply) -> reply.accept(TransactionResult.of(shard.list(filter))))
                .map(parts -> {
                    if (parts.stream().anyMatch(part -> part.error() != Errors.NONE)) {
                        return new TransactionResult<>(Errors.COORDINATOR_LOAD_IN_PROGRESS, List.of());
                    }
                    return TransactionResult.of(parts.stream()
                            .flatMap(part -> part.value().stream())
                            .sorted(Comparator.comparing(TransactionState::transactionalId))
                            .toList());
                });
    }

    /** To be called on the loop. */
    public void close() {
        runtime.close();
        cluster.close();
    }

    private Future<TransactionResult<ProducerEpoch>> run(String transactionalId, TransactionRule rule) {
        return run(
                transactionalId,
                TransactionResult::noProducer,
                (shard, now, reply) -> shard.handle(transactionalId, rule, now, reply));
    }

    private <R> Future<R> run(
            String transactionalId,
            Function<Errors, R> refusal,
            CoordinatorRuntime.Operation<TransactionShard, R> operation) {
        return isValid(transactionalId)
                ? runtime.run(transactionalId, refusal, operation)
                : Future.succeededFuture(refusal.apply(Errors.INVALID_REQUEST));
    }

    private static boolean isValid(String transactionalId) {
        return !transactionalId.isEmpty() && CoordinatorRecord.fits(transactionalId);
    }

    /** The broker settings that transactions use. */
    record Config(int maxTimeoutMs, long idExpirationMs, long expirationCheckIntervalMs) {
        static Config of(BrokerConfig config) {
            return new Config(
                    config.get(Settings.TRANSACTION_MAX_TIMEOUT_MS),
                    config.get(Settings.TRANSACTIONAL_ID_EXPIRATION_MS),
                    config.get(Settings.TRANSACTION_REMOVE_EXPIRED_TRANSACTION_CLEANUP_INTERVAL_MS));
        }
    }
}
