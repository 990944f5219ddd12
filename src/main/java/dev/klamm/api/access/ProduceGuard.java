package dev.klamm.api.access;

import static dev.klamm.api.access.Pieces.each;
import static dev.klamm.api.access.Pieces.takeOut;
import static org.apache.kafka.common.acl.AclOperation.WRITE;
import static org.apache.kafka.common.protocol.Errors.TRANSACTIONAL_ID_AUTHORIZATION_FAILED;
import static org.apache.kafka.common.resource.ResourceType.TRANSACTIONAL_ID;

import dev.klamm.log.Batches;
import dev.klamm.metadata.MetadataCache;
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

/** Write on each topic, and on the transactional id. It never waits, so requests reach the handler in their order. */
record ProduceGuard(MetadataCache metadata) implements Guard<ProduceRequestData, ProduceResponseData> {
    private static final short FIRST_WITH_BATCHES = 3;
    private static final short FIRST_WITH_TOPIC_IDS = 13;

    @Override
    public Future<ProduceResponseData> decide(
            ProduceRequestData request, Visit<ProduceRequestData, ProduceResponseData> visit) {
        String id = request.transactionalId();
        boolean mayTransact = id == null
                ? visit.version() < FIRST_WITH_BATCHES || !hasTransactionalBatch(request)
                : visit.may(WRITE, TRANSACTIONAL_ID, id);
        boolean byId = visit.version() >= FIRST_WITH_TOPIC_IDS;
        List<TopicProduceResponse> refused = takeOut(
                request.topicData(),
                topic -> mayTransact
                        ? visit.objection(WRITE, Pieces.nameOf(metadata, byId, topic.name(), topic.topicId()))
                        : TRANSACTIONAL_ID_AUTHORIZATION_FAILED,
                ProduceGuard::refusal);
        if (refused.isEmpty()) {
            return visit.pass(request);
        }
        if (request.acks() == 0) {
            // With no answer to carry the error, only this tells the client that something is wrong.
            visit.context().connection().close("a write with acks=0 was not allowed, or named an unknown topic id");
        }
        return visit.pass(request).map(response -> {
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
                .setPartitionResponses(each(
                        topic.partitionData(),
                        partition -> new PartitionProduceResponse()
                                .setIndex(partition.index())
                                .setErrorCode(error.code())
                                .setBaseOffset(-1)));
    }
}
