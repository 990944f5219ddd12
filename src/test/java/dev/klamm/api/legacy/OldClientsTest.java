package dev.klamm.api.legacy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.protocol.Apis;
import dev.klamm.testing.LocalCluster;
import dev.klamm.testing.WireClient;
import dev.klamm.testing.ZooKeeperProbe;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.message.CreateTopicsRequestData;
import org.apache.kafka.common.message.CreateTopicsRequestData.CreatableTopic;
import org.apache.kafka.common.message.CreateTopicsRequestData.CreatableTopicConfig;
import org.apache.kafka.common.message.DeleteTopicsRequestData;
import org.apache.kafka.common.message.DescribeConfigsRequestData;
import org.apache.kafka.common.message.DescribeConfigsRequestData.DescribeConfigsResource;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FetchRequestData.FetchPartition;
import org.apache.kafka.common.message.FetchRequestData.FetchTopic;
import org.apache.kafka.common.message.OffsetCommitRequestData;
import org.apache.kafka.common.message.OffsetCommitRequestData.OffsetCommitRequestPartition;
import org.apache.kafka.common.message.OffsetCommitRequestData.OffsetCommitRequestTopic;
import org.apache.kafka.common.message.OffsetFetchRequestData;
import org.apache.kafka.common.message.OffsetFetchRequestData.OffsetFetchRequestTopic;
import org.apache.kafka.common.message.OffsetFetchResponseData.OffsetFetchResponsePartition;
import org.apache.kafka.common.message.OffsetForLeaderEpochRequestData;
import org.apache.kafka.common.message.OffsetForLeaderEpochRequestData.OffsetForLeaderPartition;
import org.apache.kafka.common.message.OffsetForLeaderEpochRequestData.OffsetForLeaderTopic;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.message.ProduceRequestData.PartitionProduceData;
import org.apache.kafka.common.message.ProduceRequestData.TopicProduceData;
import org.apache.kafka.common.message.ProduceResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.CompressionType;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.Record;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class OldClientsTest {
    private static final int CURRENT = 12;
    private static final long TIME = 1_700_000_000_000L;

    private static LocalCluster cluster;
    private static WireClient client;
    private static int topics;
    private String topic;

    @BeforeAll
    static void start() {
        cluster = LocalCluster.start(1);
        client = new WireClient(cluster.broker(1).listeners().get(0).port());
    }

    @AfterAll
    static void stop() {
        client.close();
        cluster.close();
    }

    @BeforeEach
    void createTopic() {
        topic = "old-" + ++topics;
        cluster.clients().createTopic(topic, 1, 1);
    }

    @ParameterizedTest
    @EnumSource(names = {"NONE", "GZIP", "SNAPPY", "LZ4"})
    void everyFormatIsReadByEveryVersion(CompressionType codec) {
        assertThat(produce(0, set(0, codec, "a", "b"))).isEqualTo(Errors.NONE);
        assertThat(produce(1, set(0, codec, "c"))).isEqualTo(Errors.NONE);
        assertThat(produce(2, set(1, codec, "d", "e"))).isEqualTo(Errors.NONE);
        assertThat(produce(CURRENT, set(2, codec, "f", "g"))).isEqualTo(Errors.NONE);

        for (int version : List.of(0, 1, 2, 3, CURRENT)) {
            MemoryRecords found = fetch(version, 0, 1 << 20);
            int format = version < 2 ? 0 : version < 4 ? 1 : 2;
            assertThat(found.batches()).allMatch(batch -> batch.magic() == format && batch.isValid());
            assertThat(contentOf(found)).containsExactly("0 a", "1 b", "2 c", "3 d", "4 e", "5 f", "6 g");
            assertThat(found.records())
                    .allMatch(record -> record.timestamp() == (format == 0 || record.offset() < 3 ? -1 : TIME));
        }
        assertThat(fetch(CURRENT, 0, 1 << 20).batches()).allMatch(batch -> batch.compressionType() == codec);
    }

    @Test
    void aSmallLimitStillMakesProgressThroughALargeBatch() {
        produce(CURRENT, set(2, CompressionType.ZSTD, "a".repeat(500), "b".repeat(500), "c"));

        assertThat(contentOf(fetch(2, 1, 100))).containsExactly("1 " + "b".repeat(500));
        assertThat(contentOf(fetch(2, 2, 100))).containsExactly("2 c");
    }

    @Test
    void oldAndCurrentRequestsOfOneConnectionKeepTheirOrder() {
        List<WireClient.Sent<ProduceResponseData>> sent = IntStream.range(0, 20)
                .mapToObj(i -> client.write(
                        Apis.PRODUCE, i % 2 == 0 ? 2 : CURRENT, request(set(1 + i % 2, CompressionType.GZIP, "" + i))))
                .toList();
        sent.forEach(client::read);

        assertThat(contentOf(fetch(CURRENT, 0, 1 << 20)))
                .isEqualTo(IntStream.range(0, 20).mapToObj(i -> i + " " + i).toList());
    }

    @Test
    void aBadSetIsRefusedAndStoresNothing() {
        MemoryRecords damaged = set(1, CompressionType.NONE, "a", "b");
        damaged.buffer().put(damaged.sizeInBytes() - 1, (byte) 'x');
        MemoryRecords bomb = set(1, CompressionType.GZIP, "0".repeat(17 << 20));

        assertThat(produce(2, damaged)).isEqualTo(Errors.CORRUPT_MESSAGE);
        assertThat(produce(2, bomb)).isEqualTo(Errors.MESSAGE_TOO_LARGE);
        assertThat(produce(2, MemoryRecords.readableRecords(ByteBuffer.allocate(40))))
                .isEqualTo(Errors.CORRUPT_MESSAGE);
        assertThat(produce(CURRENT, set(1, CompressionType.NONE, "a"))).isEqualTo(Errors.INVALID_RECORD);
        assertThat(fetch(CURRENT, 0, 1 << 20).sizeInBytes()).isZero();
    }

    @Test
    void versionZeroKeepsOffsetsInZooKeeper() {
        assertThat(committed("old").errorCode()).isEqualTo(Errors.UNKNOWN_TOPIC_OR_PARTITION.code());
        assertThat(commit("old", 0, 41)).isEqualTo(Errors.NONE);
        assertThat(commit("old", 0, 42)).isEqualTo(Errors.NONE);
        assertThat(commit("old", 1, 7)).isEqualTo(Errors.UNKNOWN_TOPIC_OR_PARTITION);
        for (String group : List.of("", "..", "../brokers")) {
            assertThat(commit(group, 0, 7)).isEqualTo(Errors.INVALID_GROUP_ID);
        }

        assertThat(committed("old").committedOffset()).isEqualTo(42);
        try (var zooKeeper = ZooKeeperProbe.of(cluster.broker(1))) {
            assertThat(zooKeeper
                            .get("/consumers/old/offsets/" + topic + "/0")
                            .orElseThrow()
                            .data())
                    .asString(UTF_8)
                    .isEqualTo("42");
        }
    }

    @Test
    void topicsAreCreatedDescribedAndDeletedInVersionZero() {
        var wanted = new CreatableTopic().setName("zero").setNumPartitions(1).setReplicationFactor((short) 1);
        wanted.configs().add(new CreatableTopicConfig().setName("retention.ms").setValue("5000"));
        var create = new CreateTopicsRequestData().setTimeoutMs(30_000);
        create.topics().add(wanted);
        var resource = new DescribeConfigsResource().setResourceType((byte) 2).setResourceName("zero");
        var describe = new DescribeConfigsRequestData()
                .setResources(List.of(resource.setConfigurationKeys(List.of("retention.ms"))));
        var delete =
                new DeleteTopicsRequestData().setTopicNames(List.of("zero")).setTimeoutMs(30_000);

        assertThat(client.send(Apis.CREATE_TOPICS, 0, create)
                        .topics()
                        .find("zero")
                        .errorCode())
                .isZero();
        assertThat(client.send(Apis.CREATE_TOPICS, 1, create)
                        .topics()
                        .find("zero")
                        .errorMessage())
                .contains("exists");
        assertThat(client.send(Apis.DESCRIBE_CONFIGS, 0, describe)
                        .results()
                        .get(0)
                        .configs())
                .singleElement()
                .matches(config -> config.value().equals("5000"));
        assertThat(client.send(Apis.DELETE_TOPICS, 0, delete)
                        .responses()
                        .find("zero")
                        .errorCode())
                .isZero();
    }

    @Test
    void anEpochsEndIsFoundInVersionsZeroAndOne() {
        produce(CURRENT, set(2, CompressionType.NONE, "a", "b"));
        var query = new OffsetForLeaderEpochRequestData();
        query.topics()
                .add(new OffsetForLeaderTopic().setTopic(topic).setPartitions(List.of(new OffsetForLeaderPartition())));

        for (int version = 0; version <= 1; version++) {
            assertThat(client.send(Apis.OFFSET_FOR_LEADER_EPOCH, version, query)
                            .topics()
                            .find(topic)
                            .partitions())
                    .singleElement()
                    .extracting("leaderEpoch", "endOffset")
                    .containsExactly(version - 1, 2L);
        }
    }

    private static MemoryRecords set(int format, CompressionType codec, String... values) {
        List<SimpleRecord> records = new ArrayList<>();
        for (String value : values) {
            records.add(new SimpleRecord(format == 0 ? -1 : TIME, value.getBytes(UTF_8)));
        }
        return MemoryRecords.withRecords(
                (byte) format, Compression.of(codec).build(), records.toArray(SimpleRecord[]::new));
    }

    private ProduceRequestData request(MemoryRecords records) {
        var request = new ProduceRequestData().setAcks((short) -1).setTimeoutMs(30_000);
        request.topicData()
                .add(new TopicProduceData()
                        .setName(topic)
                        .setPartitionData(List.of(new PartitionProduceData().setRecords(records))));
        return request;
    }

    private Errors produce(int version, MemoryRecords records) {
        var response = client.send(Apis.PRODUCE, version, request(records))
                .responses()
                .iterator()
                .next();
        return Errors.forCode(response.partitionResponses().get(0).errorCode());
    }

    private MemoryRecords fetch(int version, long offset, int maxBytes) {
        var partition = new FetchPartition().setFetchOffset(offset).setPartitionMaxBytes(maxBytes);
        var request = new FetchRequestData()
                .setTopics(List.of(new FetchTopic().setTopic(topic).setPartitions(List.of(partition))));
        var response = client.send(Apis.FETCH, version, request)
                .responses()
                .get(0)
                .partitions()
                .get(0);
        assertThat(response.errorCode()).isZero();
        return (MemoryRecords) response.records();
    }

    private static List<String> contentOf(MemoryRecords records) {
        List<String> content = new ArrayList<>();
        for (Record record : records.records()) {
            content.add(record.offset() + " " + UTF_8.decode(record.value()));
        }
        return content;
    }

    private Errors commit(String group, int partition, long offset) {
        var commit =
                new OffsetCommitRequestPartition().setPartitionIndex(partition).setCommittedOffset(offset);
        var request = new OffsetCommitRequestData()
                .setGroupId(group)
                .setTopics(List.of(new OffsetCommitRequestTopic().setName(topic).setPartitions(List.of(commit))));
        return Errors.forCode(client.send(Apis.OFFSET_COMMIT, 0, request)
                .topics()
                .get(0)
                .partitions()
                .get(0)
                .errorCode());
    }

    private OffsetFetchResponsePartition committed(String group) {
        var request = new OffsetFetchRequestData()
                .setGroupId(group)
                .setTopics(List.of(new OffsetFetchRequestTopic().setName(topic).setPartitionIndexes(List.of(0))));
        return client.send(Apis.OFFSET_FETCH, 0, request)
                .topics()
                .get(0)
                .partitions()
                .get(0);
    }
}
