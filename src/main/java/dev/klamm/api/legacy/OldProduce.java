package dev.klamm.api.legacy;

import dev.klamm.config.BrokerConfig;
import dev.klamm.config.Settings;
import dev.klamm.network.ClientConnection;
import dev.klamm.network.RequestContext;
import dev.klamm.network.RequestHandler;
import dev.klamm.record.MessageSets;
import io.vertx.core.Future;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.message.ProduceResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.MemoryRecords;

/** One Produce of v0 to v2. Its message sets are up-converted to batches and passed to the usual handler. */
final class OldProduce {
    /** Bounds the heap that converting one message set takes. No old client sends more in a request. */
    private static final int MAX_EXPANDED_BYTES = 16 * 1024 * 1024;

    private final ProduceRequestData request;
    private final RequestContext context;
    private final Map<TopicPartition, Errors> refusals = new HashMap<>();

    OldProduce(ProduceRequestData request, RequestContext context) {
        this.request = request;
        this.context = context;
    }

    Future<ProduceResponseData> run(
            RequestHandler<ProduceRequestData, ProduceResponseData> usual, BrokerConfig config) {
        int budgetBytes = Math.min(MAX_EXPANDED_BYTES, config.get(Settings.MESSAGE_MAX_DECOMPRESSED_BYTES));
        Runnable releaseFrame = context.holdFrame();
        return context.connection()
                .context()
                .executeBlocking(() -> convert(budgetBytes))
                .onFailure(bug -> releaseFrame.run())
                .compose(converted -> usual.handle(converted, new AlreadyHeld(context, releaseFrame)))
                .map(this::withRefusals);
    }

    /**
     * A message set that cannot be converted becomes null records, which the usual handler rejects with INVALID_RECORD
     * if its other checks pass. {@link #withRefusals} then puts the real error in its place.
     */
    private ProduceRequestData convert(int budgetBytes) {
        for (ProduceRequestData.TopicProduceData topic : request.topicData()) {
            for (ProduceRequestData.PartitionProduceData partition : topic.partitionData()) {
                if (partition.records() instanceof MemoryRecords messages) {
                    try {
                        partition.setRecords(MessageSets.toBatch(messages, budgetBytes));
                    } catch (ApiException refusal) {
                        refusals.put(new TopicPartition(topic.name(), partition.index()), Errors.forException(refusal));
                        partition.setRecords(null);
                    }
                }
            }
        }
        return request;
    }

    private ProduceResponseData withRefusals(ProduceResponseData response) {
        for (ProduceResponseData.TopicProduceResponse topic : response.responses()) {
            for (ProduceResponseData.PartitionProduceResponse partition : topic.partitionResponses()) {
                Errors refusal = refusals.get(new TopicPartition(topic.name(), partition.index()));
                if (refusal != null && partition.errorCode() == Errors.INVALID_RECORD.code()) {
                    partition.setErrorCode(refusal.code());
                }
            }
        }
        return response;
    }

    /** Passes on the hold taken in {@link #run}: after the conversion it is too late to hold the frame. */
    private record AlreadyHeld(RequestContext original, Runnable holdFrame) implements RequestContext {
        @Override
        public short version() {
            return original.version();
        }

        @Override
        public String clientId() {
            return original.clientId();
        }

        @Override
        public ClientConnection connection() {
            return original.connection();
        }

        @Override
        public void omitResponse() {
            original.omitResponse();
        }
    }
}
