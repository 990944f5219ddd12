package dev.klamm.transaction;

import dev.klamm.capacity.Capacity;
import dev.klamm.capacity.Limit;
import dev.klamm.config.BrokerConfig;
import dev.klamm.config.Settings;
import dev.klamm.coordinator.Shards;
import dev.klamm.coordinator.StateTopic;
import dev.klamm.log.Disk;
import dev.klamm.loop.Loop;
import dev.klamm.metadata.Endpoint;
import dev.klamm.metadata.InternalTopic;
import dev.klamm.metadata.PartitionInfo;
import dev.klamm.partition.Confirmer;
import dev.klamm.partition.Enlistment;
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
 * the broker registers. Any thread may call it. A refusal is part of the result; only a bug fails a future.
 */
public final class TransactionCoordinator implements Confirmer {
    /** How long a record of the coordinator, or a marker, waits for its replicas. */
    public static final long COMMIT_TIMEOUT_MS = 10_000;

    private final Loop loop;
    private final Outside outside;
    private final TransactionConfig rules;
    private final Supplier<Future<Long>> producerIds;
    private final ClusterLinks links;
    private final Shards<TransactionShard> shards;

    /** {@code peers} opens a line for use on the loop. */
    public TransactionCoordinator(
            BrokerConfig config,
            Outside outside,
            Loop loop,
            Disk workers,
            Function<Endpoint, Peer> peers,
            Supplier<Future<Long>> producerIds) {
        this.loop = loop;
        this.outside = outside;
        this.producerIds = producerIds;
        this.rules = TransactionConfig.of(config);
        this.links = new ClusterLinks(loop, outside, config.interBrokerListenerName(), peers, producerIds);
        var meters = new TransactionMeters(outside.metrics());
        Capacity capacity = Capacity.of(
                Limit.TRANSACTIONAL_IDS,
                config,
                () -> StateTopic.heapShare(
                        outside.metadata().image(),
                        InternalTopic.TRANSACTION_STATE,
                        outside.brokerId(),
                        Limit.freeHeapBytes()));
        capacity.exportTo(outside.metrics());
        var topic = new StateTopic(
                InternalTopic.TRANSACTION_STATE,
                Math.min(
                        config.get(Settings.MESSAGE_MAX_BYTES),
                        config.get(Settings.TRANSACTION_STATE_LOG_SEGMENT_BYTES)),
                COMMIT_TIMEOUT_MS,
                config.get(Settings.TRANSACTION_STATE_LOG_LOAD_BUFFER_SIZE));
        this.shards = new Shards<>(
                loop,
                workers,
                outside.logs(),
                outside.metadata(),
                topic,
                (journal, alarms) ->
                        new TransactionShard(new ShardContext(rules, journal, alarms, links, meters, capacity)));
        shards.followLeadership();
    }

    /** An idempotent producer gets a new id, also if it had one before. */
    public Future<Answer<Producer>> initIdempotent() {
        return producerIds
                .get()
                .map(id -> Answer.of(Producer.first(id)))
                .otherwise(Answer.noProducer(Errors.COORDINATOR_LOAD_IN_PROGRESS));
    }

    /** Aborts the id's open transaction, and fences its producer. The claimant is none for a new producer. */
    public Future<Answer<Producer>> init(String transactionalId, Producer claimant, int timeoutMs) {
        if (isValid(transactionalId) && (timeoutMs <= 0 || timeoutMs > rules.maxTimeoutMs())) {
            return Future.succeededFuture(Answer.noProducer(Errors.INVALID_TRANSACTION_TIMEOUT));
        }
        return run(transactionalId, new Rule.Init(claimant, timeoutMs));
    }

    /** Adds all of the partitions or none. With {@code verifyOnly}, it says whether all have been added. */
    public Future<Errors> add(
            String transactionalId, Producer claimant, Set<TopicPartition> partitions, boolean verifyOnly) {
        return run(transactionalId, new Rule.Add(claimant, partitions, verifyOnly))
                .map(Answer::error);
    }

    /** Answers, with the producer of the next transaction, once the outcome is stored. The markers follow. */
    public Future<Answer<Producer>> end(
            String transactionalId, Producer claimant, boolean commits, boolean bumpsEpoch) {
        return run(transactionalId, new Rule.End(claimant, commits, bumpsEpoch));
    }

    /** Asks whichever broker coordinates the id. If that is this one, nothing touches the network. */
    @Override
    public Future<Errors> confirm(Enlistment enlistment, TopicPartition partition) {
        String id = enlistment.transactionalId();
        PartitionInfo state = StateTopic.partitionOf(outside.metadata().image(), InternalTopic.TRANSACTION_STATE, id);
        if (state == null || state.leader() == outside.brokerId() || !isValid(id)) {
            var claimant = new Producer(enlistment.producerId(), enlistment.producerEpoch());
            return add(id, claimant, Set.of(partition), !enlistment.adds());
        }
        var addressee = new TopicPartition(InternalTopic.TRANSACTION_STATE, state.index());
        return loop.call(() -> Future.future(answer -> links.confirm(addressee, enlistment, partition, answer::complete)));
    }

    public Future<Answer<Optional<Transaction>>> describe(String transactionalId) {
        return run(
                transactionalId,
                error -> new Answer<>(error, Optional.empty()),
                (shard, now, reply) -> reply.accept(Answer.of(Optional.ofNullable(shard.describe(transactionalId)))));
    }

    /** The ids on this broker that pass the filter, in order, or none while some are still loading. */
    public Future<Answer<List<TransactionState>>> list(Predicate<Transaction> filter) {
        return shards.<Answer<List<TransactionState>>>runOnAll(
                        error -> new Answer<>(error, List.of()),
                        (shard, now, reply) -> reply.accept(Answer.of(shard.list(filter))))
                .map(parts -> {
                    if (parts.stream().anyMatch(part -> part.error() != Errors.NONE)) {
                        return new Answer<>(Errors.COORDINATOR_LOAD_IN_PROGRESS, List.of());
                    }
                    return Answer.of(parts.stream()
                            .flatMap(part -> part.value().stream())
                            .sorted(Comparator.comparing(TransactionState::transactionalId))
                            .toList());
                });
    }

    /** To be called on the loop. */
    public void close() {
        shards.close();
        links.close();
    }

    private Future<Answer<Producer>> run(String transactionalId, Rule rule) {
        return run(
                transactionalId,
                Answer::noProducer,
                (shard, now, reply) -> shard.handle(transactionalId, rule, now, reply));
    }

    private <R> Future<R> run(
            String transactionalId, Function<Errors, R> refusal, Shards.Operation<TransactionShard, R> operation) {
        return isValid(transactionalId)
                ? shards.run(transactionalId, refusal, operation)
                : Future.succeededFuture(refusal.apply(Errors.INVALID_REQUEST));
    }

    private static boolean isValid(String transactionalId) {
        return !transactionalId.isEmpty() && TransactionRecords.fits(transactionalId);
    }
}
