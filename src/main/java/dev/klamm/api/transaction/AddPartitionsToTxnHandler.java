package dev.klamm.api.transaction;

import static io.vertx.core.Future.succeededFuture;
import static java.util.Objects.requireNonNull;
import static org.apache.kafka.common.acl.AclOperation.CLUSTER_ACTION;
import static org.apache.kafka.common.acl.AclOperation.WRITE;
import static org.apache.kafka.common.protocol.Errors.CLUSTER_AUTHORIZATION_FAILED;

import dev.klamm.api.access.AccessContext;
import dev.klamm.api.access.ApiHandler;
import dev.klamm.metadata.ClusterImage;
import dev.klamm.metadata.MetadataCache;
import dev.klamm.metadata.TopicInfo;
import dev.klamm.network.RequestContext;
import dev.klamm.transaction.PartitionsByTopic;
import dev.klamm.transaction.ProducerEpoch;
import dev.klamm.transaction.TransactionCoordinator;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.AddPartitionsToTxnRequestData;
import org.apache.kafka.common.message.AddPartitionsToTxnRequestData.AddPartitionsToTxnTransaction;
import org.apache.kafka.common.message.AddPartitionsToTxnResponseData;
import org.apache.kafka.common.message.AddPartitionsToTxnResponseData.AddPartitionsToTxnPartitionResult;
import org.apache.kafka.common.message.AddPartitionsToTxnResponseData.AddPartitionsToTxnResult;
import org.apache.kafka.common.message.AddPartitionsToTxnResponseData.AddPartitionsToTxnTopicResult;
import org.apache.kafka.common.message.AddPartitionsToTxnResponseData.AddPartitionsToTxnTopicResultCollection;
import org.apache.kafka.common.protocol.Errors;

/** Adds partitions to a transaction. Versions from 4 on come from brokers, are batched, and may be verify-only. */
record AddPartitionsToTxnHandler(TransactionCoordinator coordinator, MetadataCache metadata)
        implements ApiHandler<AddPartitionsToTxnRequestData, AddPartitionsToTxnResponseData> {
    private static final int FIRST_VERSION_WITH_FENCED = 2;
    private static final int FIRST_VERSION_FOR_BROKERS = 4;
    private static final int FIRST_VERSION_WITH_ABORTABLE = 5;

    /** A producer's partitions are added all together or not at all. */
    @Override
    public Future<AddPartitionsToTxnResponseData> authorize(
            AddPartitionsToTxnRequestData request,
            AccessContext<AddPartitionsToTxnRequestData, AddPartitionsToTxnResponseData> access) {
        var response = new AddPartitionsToTxnResponseData();
        if (access.version() >= FIRST_VERSION_FOR_BROKERS) {
            return access.mayOnCluster(CLUSTER_ACTION)
                    ? access.proceed(request)
                    : succeededFuture(response.setErrorCode(CLUSTER_AUTHORIZATION_FAILED.code()));
        }
        Errors transactionalIdError = access.checkTransactionalId(WRITE, request.v3AndBelowTransactionalId());
        boolean allowed = transactionalIdError == Errors.NONE;
        for (var topic : request.v3AndBelowTopics()) {
            Errors error =
                    transactionalIdError != Errors.NONE ? transactionalIdError : access.checkTopic(WRITE, topic.name());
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
        return allowed ? access.proceed(request) : succeededFuture(response);
    }

    @Override
    public Future<AddPartitionsToTxnResponseData> handle(
            AddPartitionsToTxnRequestData request, RequestContext context) {
        short version = context.version();
        var response = new AddPartitionsToTxnResponseData();
        if (version < FIRST_VERSION_FOR_BROKERS) {
            var only = new AddPartitionsToTxnTransaction()
                    .setTransactionalId(request.v3AndBelowTransactionalId())
                    .setProducerId(request.v3AndBelowProducerId())
                    .setProducerEpoch(request.v3AndBelowProducerEpoch())
                    .setTopics(request.v3AndBelowTopics());
            return serve(only, version).map(response::setResultsByTopicV3AndBelow);
        }
        List<Future<?>> outcomes = new ArrayList<>();
        for (AddPartitionsToTxnTransaction transaction : request.transactions()) {
            var result = new AddPartitionsToTxnResult().setTransactionalId(transaction.transactionalId());
            response.resultsByTransaction().add(result);
            outcomes.add(serve(transaction, version).map(result::setTopicResults));
        }
        return Future.all(outcomes).map(response);
    }

    private Future<AddPartitionsToTxnTopicResultCollection> serve(AddPartitionsToTxnTransaction wanted, short version) {
        Set<TopicPartition> partitions = new LinkedHashSet<>();
        wanted.topics()
                .forEach(topic ->
                        topic.partitions().forEach(index -> partitions.add(new TopicPartition(topic.name(), index))));
        ClusterImage image = metadata.image();
        if (partitions.stream()
                .anyMatch(partition -> errorFor(partition, image, version).isPresent())) {
            return succeededFuture(results(
                    partitions,
                    version,
                    partition -> errorFor(partition, image, version).orElse(Errors.OPERATION_NOT_ATTEMPTED)));
        }
        String id = wanted.transactionalId();
        var producer = new ProducerEpoch(wanted.producerId(), wanted.producerEpoch());
        if (!wanted.verifyOnly()) {
            return coordinator
                    .add(id, producer, partitions, false)
                    .map(error -> results(partitions, version, any -> error));
        }
        Map<TopicPartition, Future<Errors>> verifications = new HashMap<>();
        partitions.forEach(
                partition -> verifications.put(partition, coordinator.add(id, producer, Set.of(partition), true)));
        return Future.all(List.copyOf(verifications.values()))
                .map(all -> results(
                        partitions,
                        version,
                        partition ->
                                requireNonNull(verifications.get(partition)).result()));
    }

    private static Optional<Errors> errorFor(TopicPartition partition, ClusterImage image, short version) {
        if (version < FIRST_VERSION_FOR_BROKERS && TopicInfo.isInternal(partition.topic())) {
            return Optional.of(Errors.TOPIC_AUTHORIZATION_FAILED);
        }
        return image.partition(partition.topic(), partition.partition()) == null
                ? Optional.of(Errors.UNKNOWN_TOPIC_OR_PARTITION)
                : Optional.empty();
    }

    private static AddPartitionsToTxnTopicResultCollection results(
            Set<TopicPartition> partitions, short version, Function<TopicPartition, Errors> errors) {
        var topics = new AddPartitionsToTxnTopicResultCollection();
        PartitionsByTopic.of(partitions).forEach((name, indexes) -> {
            var topic = new AddPartitionsToTxnTopicResult().setName(name);
            topics.add(topic);
            for (int index : indexes) {
                topic.resultsByPartition()
                        .add(new AddPartitionsToTxnPartitionResult()
                                .setPartitionIndex(index)
                                .setPartitionErrorCode(code(errors.apply(new TopicPartition(name, index)), version)));
            }
        });
        return topics;
    }

    private static short code(Errors error, short version) {
        boolean tooNew = error == Errors.TRANSACTION_ABORTABLE && version < FIRST_VERSION_WITH_ABORTABLE;
        return FencedErrors.code(tooNew ? Errors.INVALID_TXN_STATE : error, version, FIRST_VERSION_WITH_FENCED);
    }
}
