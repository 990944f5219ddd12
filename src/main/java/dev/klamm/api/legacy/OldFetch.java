package dev.klamm.api.legacy;

import dev.klamm.network.RequestContext;
import dev.klamm.network.RequestHandler;
import dev.klamm.network.SliceRecords;
import dev.klamm.record.MessageSets;
import io.vertx.core.Future;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FetchRequestData.FetchPartition;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.message.FetchResponseData.PartitionData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.MemoryRecords;

/** One Fetch of v0 to v3. Its record batches are down-converted to message sets. */
final class OldFetch {
    /** The heap that one response may take, apart from a first record that is larger. */
    private static final int MAX_RESPONSE_BYTES = 4 * 1024 * 1024;

    private static final int FIRST_VERSION_WITH_TIMESTAMPS = 2;

    private final Map<TopicPartition, FetchPartition> wanted = new HashMap<>();
    private final byte magic;
    private int remainingBytes;

    private OldFetch(FetchRequestData request, short version) {
        magic = (byte) (version >= FIRST_VERSION_WITH_TIMESTAMPS ? 1 : 0);
        remainingBytes = Math.max(1, request.maxBytes());
        request.topics()
                .forEach(topic -> topic.partitions()
                        .forEach(partition ->
                                wanted.put(new TopicPartition(topic.topic(), partition.partition()), partition)));
    }

    static Future<FetchResponseData> run(
            FetchRequestData request,
            RequestContext context,
            RequestHandler<FetchRequestData, FetchResponseData> usual) {
        request.setMaxBytes(Math.min(request.maxBytes(), MAX_RESPONSE_BYTES));
        var fetch = new OldFetch(request, context.version());
        return usual.handle(request, context)
                .compose(response ->
                        context.connection().context().executeBlocking(() -> fetch.convert(response), false));
    }

    private FetchResponseData convert(FetchResponseData response) {
        for (FetchResponseData.FetchableTopicResponse topic : response.responses()) {
            for (PartitionData partition : topic.partitions()) {
                if (partition.records() instanceof SliceRecords found) {
                    partition.setRecords(MemoryRecords.EMPTY);
                    try {
                        FetchPartition asked =
                                wanted.get(new TopicPartition(topic.topic(), partition.partitionIndex()));
                        if (asked != null && remainingBytes > 0) {
                            partition.setRecords(convert(found, asked));
                        }
                    } catch (IOException diskFailed) {
                        partition.setErrorCode(Errors.NOT_LEADER_OR_FOLLOWER.code());
                    } catch (KafkaException damaged) {
                        partition.setErrorCode(Errors.CORRUPT_MESSAGE.code());
                    } finally {
                        found.slice().release();
                    }
                }
            }
        }
        return response;
    }

    private MemoryRecords convert(SliceRecords found, FetchPartition asked) throws IOException {
        ByteBuffer batches = ByteBuffer.allocate(found.sizeInBytes());
        found.slice().copyTo(batches, 0);
        int maxBytes = Math.max(0, Math.min(remainingBytes, asked.partitionMaxBytes()));
        MemoryRecords messages = MessageSets.toMessages(batches.clear(), magic, asked.fetchOffset(), maxBytes);
        remainingBytes -= messages.sizeInBytes();
        return messages;
    }
}
