package dev.klamm.api.data;

import static dev.klamm.api.access.ItemLists.mapEach;
import static dev.klamm.api.access.ItemLists.removeRefused;
import static org.apache.kafka.common.acl.AclOperation.WRITE;
import static org.apache.kafka.common.protocol.Errors.TRANSACTIONAL_ID_AUTHORIZATION_FAILED;
import static org.apache.kafka.common.resource.ResourceType.TRANSACTIONAL_ID;

import dev.klamm.api.access.AccessContext;
import dev.klamm.record.Batches;
import io.vertx.core.Future;
import java.util.List;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.message.ProduceRequestData.PartitionProduceData;
import org.apache.kafka.common.message.ProduceRequestData.TopicProduceData;
import org.apache.kafka.common.message.ProduceResponseData;
import org.apache.kafka.common.message.ProduceResponseData.PartitionProduceResponse;
import org.apache.kafka.common.message.ProduceResponseData.TopicProduceResponse;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.DefaultRecordBatch;
import org.apache.kafka.common.record.internal.MemoryRecords;

/** Requires Write on each topic and on the transactional id. It is synchronous, so requests keep their order. */
final class ProduceAuthorization {
    private static final short FIRST_WITH_BATCHES = 3;

    private ProduceAuthorization() {}

    static Future<ProduceResponseData> authorize(
            ProduceRequestData request, AccessContext<ProduceRequestData, ProduceResponseData> access) {
        String id = request.transactionalId();
        boolean mayTransact = id == null
                ? access.version() < FIRST_WITH_BATCHES || !hasTransactionalBatch(request)
                : access.may(WRITE, TRANSACTIONAL_ID, id);
        boolean byId = access.version() >= ProduceHandler.FIRST_VERSION_WITH_TOPIC_IDS;
        List<TopicProduceResponse> refused = removeRefused(
                request.topicData(),
                topic -> mayTransact
                        ? access.checkTopic(WRITE, access.topicName(byId, topic.name(), topic.topicId()))
                        : TRANSACTIONAL_ID_AUTHORIZATION_FAILED,
                ProduceAuthorization::refusal);
        if (refused.isEmpty()) {
            return access.proceed(request);
        }
        if (request.acks() == 0) {
            // With no response to carry the error, closing is the only way to tell the client.
            access.context().connection().close("a write with acks=0 was not allowed, or named an unknown topic id");
        }
        return access.proceed(request).map(response -> {
            response.responses().addAll(refused);
            return response;
        });
    }

    private static boolean hasTransactionalBatch(ProduceRequestData request) {
        for (TopicProduceData topic : request.topicData()) {
            for (PartitionProduceData partition : topic.partitionData()) {
                if (partition.records() instanceof MemoryRecords records
                        && records.sizeInBytes() >= DefaultRecordBatch.RECORD_BATCH_OVERHEAD
                        && Batches.isTransactional(records.buffer())) {
                    return true;
                }
            }
        }
        return false;
    }

    private static TopicProduceResponse refusal(TopicProduceData topic, Errors error) {
        return new TopicProduceResponse()
                .setName(topic.name())
                .setTopicId(topic.topicId())
                .setPartitionResponses(mapEach(
                        topic.partitionData(),
                        partition -> new PartitionProduceResponse()
                                .setIndex(partition.index())
                                .setErrorCode(error.code())
                                .setBaseOffset(-1)));
    }
}
