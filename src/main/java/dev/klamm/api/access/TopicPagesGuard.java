package dev.klamm.api.access;

import static dev.klamm.api.access.Pieces.each;
import static dev.klamm.api.access.Pieces.takeOut;
import static io.vertx.core.Future.succeededFuture;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;
import static org.apache.kafka.common.resource.ResourceType.TOPIC;

import dev.klamm.metadata.MetadataCache;
import dev.klamm.metadata.TopicInfo;
import io.vertx.core.Future;
import java.util.List;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.message.DescribeTopicPartitionsRequestData;
import org.apache.kafka.common.message.DescribeTopicPartitionsRequestData.TopicRequest;
import org.apache.kafka.common.message.DescribeTopicPartitionsResponseData;
import org.apache.kafka.common.message.DescribeTopicPartitionsResponseData.DescribeTopicPartitionsResponseTopic;
import org.apache.kafka.common.protocol.Errors;

/**
 * Describe on each topic of a DescribeTopicPartitions. The handler is told exactly which topics to page through, since
 * the cursor at the end of a page names the next one.
 */
record TopicPagesGuard(MetadataCache metadata)
        implements Guard<DescribeTopicPartitionsRequestData, DescribeTopicPartitionsResponseData> {
    private static final long FIRST_IMAGE_WAIT_MS = 5_000;

    @Override
    public Future<DescribeTopicPartitionsResponseData> decide(
            DescribeTopicPartitionsRequestData request,
            Visit<DescribeTopicPartitionsRequestData, DescribeTopicPartitionsResponseData> visit) {
        if (!request.topics().isEmpty()) {
            return page(request, request.topics().stream().map(TopicRequest::name), visit);
        }
        return metadata.await(
                        visit.context().connection().context(),
                        image -> !image.brokers().isEmpty(),
                        FIRST_IMAGE_WAIT_MS)
                .compose(informed -> page(
                        request,
                        metadata.image().topics().stream().map(TopicInfo::name).filter(name -> visit.sees(TOPIC, name)),
                        visit));
    }

    private static Future<DescribeTopicPartitionsResponseData> page(
            DescribeTopicPartitionsRequestData request,
            Stream<String> wanted,
            Visit<DescribeTopicPartitionsRequestData, DescribeTopicPartitionsResponseData> visit) {
        var names = wanted.collect(Collectors.toCollection(TreeSet::new));
        var cursor = request.cursor();
        boolean cursorIsValid = cursor != null
                && cursor.partitionIndex() >= 0
                && (request.topics().isEmpty() || names.contains(cursor.topicName()));
        if (cursor != null && cursorIsValid) {
            names.headSet(cursor.topicName()).clear();
        }
        List<DescribeTopicPartitionsResponseTopic> refused = takeOut(
                names,
                name -> visit.objection(DESCRIBE, name),
                (name, error) ->
                        new DescribeTopicPartitionsResponseTopic().setName(name).setErrorCode(error.code()));
        if (cursor != null && cursorIsValid && !names.contains(cursor.topicName())) {
            request.setCursor(null);
        }
        Future<DescribeTopicPartitionsResponseData> answer = names.isEmpty()
                ? succeededFuture(new DescribeTopicPartitionsResponseData())
                : visit.pass(request.setTopics(each(names, name -> new TopicRequest().setName(name))));
        return answer.map(response -> {
            response.topics().stream()
                    .filter(topic -> topic.errorCode() != Errors.INVALID_REQUEST.code())
                    .forEach(topic ->
                            topic.setTopicAuthorizedOperations(visit.rights().operationsOn(TOPIC, topic.name())));
            response.topics().addAll(refused);
            return response;
        });
    }
}
