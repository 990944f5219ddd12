package dev.klamm.dashboard.resources;

import static java.util.Objects.requireNonNull;
import static org.apache.kafka.common.resource.ResourceType.TRANSACTIONAL_ID;

import dev.klamm.dashboard.client.ClusterClient;
import dev.klamm.dashboard.client.KafkaErrors;
import dev.klamm.dashboard.client.TransactionClient;
import dev.klamm.http.HttpCall;
import dev.klamm.http.HttpCaller;
import dev.klamm.http.Listing;
import dev.klamm.http.Page;
import dev.klamm.http.Route;
import dev.klamm.http.RouteAccess;
import dev.klamm.loop.WorkerPool;
import dev.klamm.metadata.InternalTopic;
import dev.klamm.monitor.ClusterSnapshot;
import dev.klamm.ops.PartitionName;
import io.vertx.core.Future;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.DescribeProducersResponseData;
import org.apache.kafka.common.message.DescribeProducersResponseData.ProducerState;
import org.apache.kafka.common.message.DescribeTransactionsResponseData;
import org.apache.kafka.common.message.ListTransactionsRequestData;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** Open transactions, as their coordinators and the partitions see them. Unresponsive brokers are listed as stale. */
record TransactionRoutes(ClusterClient client, WorkerPool workers) {
    private static final int NAMED_PARTITIONS = 20;

    /** Replaces a transactional id that the caller may not describe. Null would mean that no coordinator knows it. */
    static final String HIDDEN = "(hidden)";

    private static final List<String> UNFINISHED =
            List.of("Ongoing", "PrepareCommit", "PrepareAbort", "PrepareEpochFence");

    private static final Listing<Transaction> TRANSACTIONS = new Listing<>(Transaction::id)
            .by("startedMs", Transaction::startedMs)
            .by("id", Transaction::id)
            .by("state", Transaction::state)
            .by("partitionCount", Transaction::partitionCount);

    private static final Listing<Producer> PRODUCERS = new Listing<Producer>(
                    producer -> producer.producerId() + "\n" + Objects.toString(producer.transactionalId(), ""))
            .by("partition", Producer::partition)
            .by("lastWriteMs", Producer::lastWriteMs);

    private record Transaction(
            String id,
            String state,
            int coordinator,
            String producerId,
            int producerEpoch,
            @Nullable Long startedMs,
            int timeoutMs,
            int partitionCount,
            List<PartitionName> partitions) {}

    private record Producer(
            int partition,
            String producerId,
            int producerEpoch,
            @Nullable Long lastWriteMs,
            @Nullable String transactionStartOffset,
            boolean holdsStableOffset,
            @Nullable String transactionalId) {}

    List<Route> routes() {
        return List.of(
                Route.get("/transactions", RouteAccess.FILTERED, this::transactions),
                Route.get("/topics/{topic}/producers", RouteAccess.READ_TOPIC, this::producers));
    }

    private Future<Page<Transaction>> transactions(HttpCall call) {
        var pager = TRANSACTIONS.pager(call);
        Set<Integer> stale = new HashSet<>();
        return openTransactions(stale, call.caller())
                .compose(workers.then(found -> pager.apply(found.stream()
                                .filter(transaction -> call.caller().sees(TRANSACTIONAL_ID, transaction.id()))
                                .sorted(Comparator.comparing(Transaction::id)))
                        .withStale(stale)));
    }

    /** The coordinators are asked last, so that they know of every transaction that a partition has seen. */
    private Future<Page<Producer>> producers(HttpCall call) {
        var pager = PRODUCERS.pager(call);
        boolean openOnly = call.flag("open");
        String topic = call.text("topic");
        Map<Integer, List<TopicPartition>> led =
                client.byLeader(client.partitions(topic, ClusterSnapshot.ifKnown(call.findInt("partition"), List::of)));
        Set<Integer> stale = new HashSet<>();
        return askEachBroker(led.keySet(), stale, leader -> producersOn(leader, requireNonNull(led.get(leader))))
                .compose(partitions -> openTransactions(stale, call.caller()).compose(workers.then(transactions -> {
                    Map<String, String> idsByProducer = new HashMap<>();
                    for (Transaction each : transactions) {
                        boolean visible = call.caller().sees(TRANSACTIONAL_ID, each.id());
                        idsByProducer.putIfAbsent(each.producerId(), visible ? each.id() : HIDDEN);
                    }
                    return pager.apply(partitions.stream()
                                    .flatMap(partition -> describe(partition, idsByProducer))
                                    .filter(producer -> !openOnly || producer.transactionStartOffset() != null))
                            .withStale(stale);
                })));
    }

    private Future<List<Transaction>> openTransactions(Set<Integer> stale, HttpCaller caller) {
        var request = new ListTransactionsRequestData().setStateFilters(UNFINISHED);
        return askEachBroker(
                GroupRoutes.coordinators(client.image(), InternalTopic.TRANSACTION_STATE),
                stale,
                coordinator -> new TransactionClient(client)
                        .describeTransactions(coordinator, request)
                        .map(described -> described.stream()
                                .filter(state -> state.errorCode() == Errors.NONE.code()
                                        && UNFINISHED.contains(state.transactionState()))
                                .map(state -> describe(coordinator, state, caller))
                                .toList()));
    }

    private Future<List<DescribeProducersResponseData.PartitionResponse>> producersOn(
            int leader, List<TopicPartition> partitions) {
        return new TransactionClient(client)
                .describeProducers(leader, partitions)
                .map(response -> {
                    var responses = response.topics().get(0).partitions();
                    responses.forEach(partition -> KafkaErrors.check(partition.errorCode()));
                    return responses;
                });
    }

    private static <T> Future<List<T>> askEachBroker(
            Set<Integer> brokerIds, Set<Integer> stale, Function<Integer, Future<List<T>>> ask) {
        List<Future<List<T>>> responses = brokerIds.stream()
                .map(id -> ask.apply(id).otherwise(failure -> {
                    stale.add(id);
                    return List.of();
                }))
                .toList();
        return Future.all(responses)
                .map(all -> responses.stream()
                        .flatMap(response -> response.result().stream())
                        .toList());
    }

    private static Transaction describe(
            int coordinator, DescribeTransactionsResponseData.TransactionState state, HttpCaller caller) {
        List<PartitionName> partitions = state.topics().stream()
                .filter(topic -> caller.seesTopic(topic.topic()))
                .flatMap(topic -> topic.partitions().stream().map(index -> new PartitionName(topic.topic(), index)))
                .toList();
        return new Transaction(
                state.transactionalId(),
                state.transactionState(),
                coordinator,
                Long.toString(state.producerId()),
                state.producerEpoch(),
                state.transactionStartTimeMs() < 0 ? null : state.transactionStartTimeMs(),
                state.transactionTimeoutMs(),
                partitions.size(),
                partitions.stream().limit(NAMED_PARTITIONS).toList());
    }

    private static Stream<Producer> describe(
            DescribeProducersResponseData.PartitionResponse partition, Map<String, String> idsByProducer) {
        long oldestStart = partition.activeProducers().stream()
                .mapToLong(ProducerState::currentTxnStartOffset)
                .filter(offset -> offset >= 0)
                .min()
                .orElse(Long.MAX_VALUE);
        return partition.activeProducers().stream()
                .sorted(Comparator.comparingLong(ProducerState::producerId))
                .map(producer -> {
                    String id = Long.toString(producer.producerId());
                    long start = producer.currentTxnStartOffset();
                    return new Producer(
                            partition.partitionIndex(),
                            id,
                            producer.producerEpoch(),
                            producer.lastTimestamp() < 0 ? null : producer.lastTimestamp(),
                            start < 0 ? null : Long.toString(start),
                            start == oldestStart,
                            idsByProducer.get(id));
                });
    }
}
