package dev.klamm.api.share;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.protocol.Apis;
import dev.klamm.testing.WireClient;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.ShareFetchRequestData;
import org.apache.kafka.common.message.ShareFetchRequestData.AcknowledgementBatch;
import org.apache.kafka.common.message.ShareFetchRequestData.FetchPartition;
import org.apache.kafka.common.message.ShareFetchRequestData.FetchTopic;
import org.apache.kafka.common.message.ShareFetchResponseData;
import org.apache.kafka.common.message.ShareFetchResponseData.PartitionData;
import org.apache.kafka.common.protocol.Errors;

/** A share session on a connection of its own, whose every request a test decides. */
final class WireMember implements AutoCloseable {
    private final WireClient connection;
    private final String group;
    private final Uuid topicId;
    private final int partitions;
    private final String id = Uuid.randomUuid().toString();
    private int epoch;

    WireMember(int port, String group, Uuid topicId, int partitions) {
        this.connection = new WireClient(port);
        this.group = group;
        this.topicId = topicId;
        this.partitions = partitions;
    }

    /** Sends a fetch that waits for records, with these changes. */
    WireClient.Sent<ShareFetchResponseData> begin(Consumer<ShareFetchRequestData> changes) {
        var topic = new FetchTopic().setTopicId(topicId);
        IntStream.range(0, partitions)
                .forEach(index -> topic.partitions().add(new FetchPartition().setPartitionIndex(index)));
        var request = new ShareFetchRequestData()
                .setGroupId(group)
                .setMemberId(id)
                .setShareSessionEpoch(epoch++)
                .setMaxWaitMs(30_000)
                .setMinBytes(1)
                .setMaxRecords(500)
                .setBatchSize(500);
        request.topics().add(topic);
        changes.accept(request);
        return connection.write(Apis.SHARE_FETCH, 2, request);
    }

    ShareFetchResponseData await(WireClient.Sent<ShareFetchResponseData> sent) {
        return connection.read(sent);
    }

    ShareFetchResponseData send(Consumer<ShareFetchRequestData> changes) {
        return await(begin(changes));
    }

    /** See {@link #acquiredIn}. */
    String fetch() {
        return acquiredIn(send(request -> {}));
    }

    /** Acknowledges records of partition 0, and fetches nothing. */
    Errors acknowledge(long first, long last, byte type) {
        ShareFetchResponseData response = send(request -> {
            request.setMaxWaitMs(0)
                    .setMinBytes(0)
                    .setMaxBytes(0)
                    .setMaxRecords(0)
                    .setIsRenewAck(true);
            var batch = new AcknowledgementBatch()
                    .setFirstOffset(first)
                    .setLastOffset(last)
                    .setAcknowledgeTypes(List.of(type));
            request.topics()
                    .find(topicId)
                    .partitions()
                    .find(0)
                    .acknowledgementBatches()
                    .add(batch);
        });
        return Errors.forCode(firstIn(response).acknowledgeErrorCode());
    }

    static PartitionData firstIn(ShareFetchResponseData response) {
        assertThat(Errors.forCode(response.errorCode())).isEqualTo(Errors.NONE);
        return response.responses().iterator().next().partitions().get(0);
    }

    /** Each range with its delivery count, as in {@code 0-4x1}, and each partition's error. */
    static String acquiredIn(ShareFetchResponseData response) {
        List<String> parts = new ArrayList<>();
        if (response.errorCode() != 0) {
            parts.add(Errors.forCode(response.errorCode()).name());
        }
        response.responses()
                .forEach(topic -> topic.partitions().forEach(partition -> {
                    if (partition.errorCode() != 0) {
                        parts.add(Errors.forCode(partition.errorCode()).name());
                    }
                    partition
                            .acquiredRecords()
                            .forEach(range -> parts.add(
                                    range.firstOffset() + "-" + range.lastOffset() + "x" + range.deliveryCount()));
                }));
        return String.join(" ", parts);
    }

    @Override
    public void close() {
        connection.close();
    }
}
