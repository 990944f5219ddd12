package dev.klamm.api.data;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.klamm.protocol.Apis;
import dev.klamm.testing.LocalCluster;
import dev.klamm.testing.WireClient;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.message.ListOffsetsRequestData;
import org.apache.kafka.common.message.ListOffsetsResponseData.ListOffsetsPartitionResponse;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.message.ProduceResponseData;
import org.apache.kafka.common.message.ProduceResponseData.PartitionProduceResponse;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;

/** Builds requests and batches for tests that use a {@link WireClient}. */
public final class DataRequests {
    /** The last version of Fetch that names topics. */
    public static final int FETCH_BY_NAME = 12;

    public static final int PRODUCE_BY_NAME = 12;

    private DataRequests() {}

    public static WireClient connect(LocalCluster cluster, int brokerId) {
        return connect(cluster.broker(brokerId).bootstrapServers());
    }

    public static WireClient connect(String address) {
        return new WireClient(Integer.parseInt(address.substring(address.lastIndexOf(':') + 1)));
    }

    public static MemoryRecords batch(String... values) {
        return MemoryRecords.withRecords(Compression.NONE, records(values));
    }

    static MemoryRecords sequenced(long producerId, int epoch, int sequence, String... values) {
        return MemoryRecords.withIdempotentRecords(
                Compression.NONE, producerId, (short) epoch, sequence, records(values));
    }

    static SimpleRecord[] records(String... values) {
        return Arrays.stream(values)
                .map(value -> new SimpleRecord(System.currentTimeMillis(), value.getBytes(UTF_8)))
                .toArray(SimpleRecord[]::new);
    }

    /** The batches go to partitions 0, 1 and so on. */
    public static ProduceRequestData produce(String topic, int acks, MemoryRecords... batches) {
        var data = new ProduceRequestData.TopicProduceData().setName(topic);
        for (MemoryRecords batch : batches) {
            data.partitionData()
                    .add(new ProduceRequestData.PartitionProduceData()
                            .setIndex(data.partitionData().size())
                            .setRecords(batch));
        }
        var request = new ProduceRequestData().setAcks((short) acks).setTimeoutMs(30_000);
        request.topicData().add(data);
        return request;
    }

    public static List<PartitionProduceResponse> answers(ProduceResponseData response) {
        return response.responses().iterator().next().partitionResponses();
    }

    public static PartitionProduceResponse append(WireClient client, String topic, MemoryRecords batch) {
        return answers(client.send(Apis.PRODUCE, PRODUCE_BY_NAME, produce(topic, -1, batch)))
                .get(0);
    }

    /** The offsets are those of partitions 0, 1 and so on. The fetch does not wait. */
    public static FetchRequestData fetch(String topic, long... offsets) {
        var wanted = new FetchRequestData.FetchTopic().setTopic(topic);
        for (long offset : offsets) {
            wanted.partitions()
                    .add(new FetchRequestData.FetchPartition()
                            .setPartition(wanted.partitions().size())
                            .setFetchOffset(offset)
                            .setPartitionMaxBytes(1 << 20));
        }
        return new FetchRequestData().setMinBytes(1).setTopics(List.of(wanted));
    }

    public static List<FetchResponseData.PartitionData> partitions(FetchResponseData response) {
        return response.responses().stream()
                .flatMap(topic -> topic.partitions().stream())
                .toList();
    }

    static FetchResponseData.PartitionData read(WireClient client, FetchRequestData request) {
        return partitions(client.send(Apis.FETCH, FETCH_BY_NAME, request)).get(0);
    }

    public static List<String> values(FetchResponseData.PartitionData partition) {
        List<String> values = new ArrayList<>();
        ((MemoryRecords) partition.records())
                .records()
                .forEach(record -> values.add(UTF_8.decode(record.value()).toString()));
        return values;
    }

    static ListOffsetsPartitionResponse listOffset(WireClient client, int version, String topic, long timestamp) {
        var wanted = new ListOffsetsRequestData.ListOffsetsTopic().setName(topic);
        wanted.partitions().add(new ListOffsetsRequestData.ListOffsetsPartition().setTimestamp(timestamp));
        var request = new ListOffsetsRequestData().setReplicaId(-1).setTopics(List.of(wanted));
        return client.send(Apis.LIST_OFFSETS, version, request)
                .topics()
                .get(0)
                .partitions()
                .get(0);
    }
}
