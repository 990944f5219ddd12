package dev.klamm.api.transaction;

import static dev.klamm.api.access.ItemLists.concat;
import static dev.klamm.api.access.ItemLists.mapEach;
import static dev.klamm.api.access.ItemLists.removeRefused;
import static org.apache.kafka.common.acl.AclOperation.READ;

import dev.klamm.api.access.AccessContext;
import dev.klamm.api.access.ApiHandler;
import dev.klamm.log.producer.ActiveProducer;
import dev.klamm.network.RequestContext;
import dev.klamm.partition.Partitions;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.internals.Topic;
import org.apache.kafka.common.message.DescribeProducersRequestData;
import org.apache.kafka.common.message.DescribeProducersResponseData;
import org.apache.kafka.common.message.DescribeProducersResponseData.PartitionResponse;
import org.apache.kafka.common.message.DescribeProducersResponseData.ProducerState;
import org.apache.kafka.common.message.DescribeProducersResponseData.TopicResponse;
import org.apache.kafka.common.protocol.Errors;

/** Lists a replica's active producers, and the first offsets of their open transactions. */
record DescribeProducersHandler(Partitions partitions)
        implements ApiHandler<DescribeProducersRequestData, DescribeProducersResponseData> {
    @Override
    public Future<DescribeProducersResponseData> authorize(
            DescribeProducersRequestData request,
            AccessContext<DescribeProducersRequestData, DescribeProducersResponseData> access) {
        var refused = removeRefused(
                request.topics(),
                topic -> access.checkTopic(READ, topic.name()),
                (topic, error) -> new TopicResponse()
                        .setName(topic.name())
                        .setPartitions(mapEach(
                                topic.partitionIndexes(),
                                index -> new PartitionResponse()
                                        .setPartitionIndex(index)
                                        .setErrorCode(error.code())
                                        .setErrorMessage(error.message()))));
        return access.proceed(request).map(response -> response.setTopics(concat(response.topics(), refused)));
    }

    @Override
    public Future<DescribeProducersResponseData> handle(DescribeProducersRequestData request, RequestContext context) {
        var response = new DescribeProducersResponseData();
        List<Future<?>> lookups = new ArrayList<>();
        for (DescribeProducersRequestData.TopicRequest topic : request.topics()) {
            var topicResult = new TopicResponse().setName(topic.name());
            response.topics().add(topicResult);
            for (int index : topic.partitionIndexes()) {
                var result = new PartitionResponse().setPartitionIndex(index);
                topicResult.partitions().add(result);
                lookups.add(producersOf(new TopicPartition(topic.name(), index))
                        .map(found -> result.setActiveProducers(mapEach(found, DescribeProducersHandler::describe)))
                        .otherwise(cause ->
                                result.setErrorCode(Errors.forException(cause).code())));
            }
        }
        return Future.all(lookups).map(response);
    }

    private Future<List<ActiveProducer>> producersOf(TopicPartition partition) {
        return Topic.isValid(partition.topic())
                ? partitions.activeProducers(partition)
                : Future.failedFuture(Errors.INVALID_TOPIC_EXCEPTION.exception());
    }

    private static ProducerState describe(ActiveProducer producer) {
        return new ProducerState()
                .setProducerId(producer.id())
                .setProducerEpoch(producer.epoch())
                .setLastSequence(producer.lastSequence())
                .setLastTimestamp(producer.lastWrittenMs())
                .setCoordinatorEpoch(producer.coordinatorEpoch())
                .setCurrentTxnStartOffset(producer.transactionOffset());
    }
}
