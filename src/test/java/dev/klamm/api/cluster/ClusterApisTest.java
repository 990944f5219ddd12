package dev.klamm.api.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.klamm.broker.Broker;
import dev.klamm.protocol.Api;
import dev.klamm.protocol.Apis;
import dev.klamm.protocol.UpdateMetadata;
import dev.klamm.testing.Clients;
import dev.klamm.testing.LocalCluster;
import dev.klamm.testing.WireClient;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.ApiVersionsRequestData;
import org.apache.kafka.common.message.DescribeClusterRequestData;
import org.apache.kafka.common.message.DescribeTopicPartitionsRequestData;
import org.apache.kafka.common.message.DescribeTopicPartitionsRequestData.Cursor;
import org.apache.kafka.common.message.DescribeTopicPartitionsRequestData.TopicRequest;
import org.apache.kafka.common.message.InitProducerIdRequestData;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.MetadataRequestData.MetadataRequestTopic;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponseTopic;
import org.apache.kafka.common.protocol.Errors;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The handlers of this package, in every version, through a real broker. */
class ClusterApisTest {
    // What Kafka reports without an authorizer.
    private static final int ALL_TOPIC_OPERATIONS = 3576;
    private static final int ALL_CLUSTER_OPERATIONS = 8096;

    private static LocalCluster cluster;
    private static Broker broker;
    private static WireClient client;
    private static int port;

    @BeforeAll
    static void start() {
        cluster = LocalCluster.start(1, Map.of("max.request.partition.size.limit", "4"));
        broker = cluster.broker(cluster.plan().ids().iterator().next());
        cluster.clients().createTopic("a", 3, 1);
        cluster.clients().createTopic("b", 2, 1);
        port = broker.listeners().get(0).port();
        client = new WireClient(port);
    }

    @AfterAll
    static void stop() {
        client.close();
        cluster.close();
    }

    @Test
    void apiVersionsAdvertisesTheSameInEveryVersion() {
        var latest = client.send(Apis.API_VERSIONS, hello("kcat")).apiKeys();

        assertThat(latest).isNotEmpty();
        for (int version : versionsOf(Apis.API_VERSIONS)) {
            assertThat(client.send(Apis.API_VERSIONS, version, hello("kcat")).apiKeys())
                    .containsExactlyElementsOf(latest);
        }
    }

    @Test
    void apiVersionsRefusesAMalformedSoftwareName() {
        for (String name : List.of("", "-kcat", "k cat", "kcat\n")) {
            assertError(client.send(Apis.API_VERSIONS, hello(name)).errorCode(), Errors.INVALID_REQUEST);
        }
    }

    @Test
    void apiVersionsTellsAClientThatItMeantAnotherBroker() {
        String clusterId = broker.identity().clusterId();
        assertError(greet(clusterId, broker.id()), Errors.NONE);
        assertError(greet(clusterId, broker.id() + 1), Errors.REBOOTSTRAP_REQUIRED);
        assertError(greet("another", broker.id()), Errors.REBOOTSTRAP_REQUIRED);
        assertError(greet(clusterId, -1), Errors.INVALID_REQUEST);
        assertError(greet(null, broker.id()), Errors.INVALID_REQUEST);
    }

    private static short greet(String clusterId, int nodeId) {
        return client.send(
                        Apis.API_VERSIONS, hello("kcat").setClusterId(clusterId).setNodeId(nodeId))
                .errorCode();
    }

    @Test
    void aClusterThatKlammCreatedIsFinalized() {
        assertThat(client.send(Apis.API_VERSIONS, hello("kcat")).finalizedFeaturesEpoch())
                .isEqualTo(1);
    }

    @Test
    void metadataDescribesBrokersAndTopics() {
        for (int version : versionsOf(Apis.METADATA)) {
            var response = client.send(Apis.METADATA, version, byName("a", "a", "..", "a/b"));

            assertThat(response.brokers())
                    .extracting("nodeId", "host", "port")
                    .containsExactly(tuple(broker.id(), "127.0.0.1", port));
            assertThat(response.controllerId()).isEqualTo(version >= 1 ? broker.id() : -1);
            assertThat(response.clusterId())
                    .isEqualTo(version >= 2 ? broker.identity().clusterId() : null);
            assertThat(response.topics())
                    .map(topic -> Errors.forCode(topic.errorCode()))
                    .containsExactly(Errors.NONE, Errors.INVALID_TOPIC_EXCEPTION, Errors.INVALID_TOPIC_EXCEPTION);
            MetadataResponseTopic topic = response.topics().find("a");
            assertThat(topic.topicId()).isEqualTo(version >= 10 ? idOf("a") : Uuid.ZERO_UUID);
            assertThat(topic.partitions())
                    .hasSize(3)
                    .allMatch(p -> p.leaderId() == broker.id() && p.isrNodes().equals(List.of(broker.id())));
        }
    }

    @Test
    void anEmptyListMeansAllTopicsOnlyInTheFirstVersion() {
        assertThat(client.send(Apis.METADATA, 0, byName()).topics())
                .extracting("name")
                .contains("a", "b");
        assertThat(client.send(Apis.METADATA, 1, byName()).topics()).isEmpty();
        assertThat(client.send(Apis.METADATA, 1, byName().setTopics(null)).topics())
                .extracting("name")
                .contains("a", "b");
    }

    @Test
    void metadataFindsTopicsByIdFromVersion12() {
        var request = new MetadataRequestData()
                .setTopics(Stream.of(idOf("b"), new Uuid(1, 2), new Uuid(3, 4))
                        .map(id -> new MetadataRequestTopic().setName(null).setTopicId(id))
                        .toList());
        short unknown = Errors.UNKNOWN_TOPIC_ID.code();

        assertThat(client.send(Apis.METADATA, 12, request).topics())
                .extracting("name", "errorCode")
                .containsExactly(tuple("b", (short) 0), tuple(null, unknown), tuple(null, unknown));
        assertThat(client.send(Apis.METADATA, 11, request).topics())
                .hasSize(3)
                .allMatch(topic -> topic.errorCode() == Errors.INVALID_REQUEST.code());
    }

    @Test
    void aMissingTopicIsCreatedOnlyIfTheClientAllowsIt() {
        var forbidding = byName("new").setAllowAutoTopicCreation(false);
        assertError(
                client.send(Apis.METADATA, forbidding).topics().find("new").errorCode(),
                Errors.UNKNOWN_TOPIC_OR_PARTITION);

        var first = client.send(Apis.METADATA, byName("new")).topics().find("new");

        assertThat(Errors.forCode(first.errorCode())).isIn(Errors.NONE, Errors.LEADER_NOT_AVAILABLE);
        Awaitility.await().atMost(Clients.TIMEOUT).until(() -> broker.metadata().topic("new") != null);
    }

    @Test
    void authorizedOperationsAreGivenOnRequest() {
        var request = byName("a").setIncludeClusterAuthorizedOperations(true).setIncludeTopicAuthorizedOperations(true);

        var response = client.send(Apis.METADATA, 10, request);

        assertThat(response.clusterAuthorizedOperations()).isEqualTo(ALL_CLUSTER_OPERATIONS);
        assertThat(response.topics().find("a").topicAuthorizedOperations()).isEqualTo(ALL_TOPIC_OPERATIONS);
    }

    @Test
    void describeClusterNamesBrokersAndNoOtherEndpoints() {
        for (int version : versionsOf(Apis.DESCRIBE_CLUSTER)) {
            var request = new DescribeClusterRequestData().setIncludeClusterAuthorizedOperations(true);
            var response = client.send(Apis.DESCRIBE_CLUSTER, version, request);

            assertThat(response)
                    .extracting("clusterId", "controllerId", "clusterAuthorizedOperations")
                    .containsExactly(broker.identity().clusterId(), broker.id(), ALL_CLUSTER_OPERATIONS);
            assertThat(response.brokers()).extracting("brokerId", "port").containsExactly(tuple(broker.id(), port));
        }
        var ofControllers = new DescribeClusterRequestData().setEndpointType((byte) 2);
        assertError(client.send(Apis.DESCRIBE_CLUSTER, ofControllers).errorCode(), Errors.MISMATCHED_ENDPOINT_TYPE);
    }

    @Test
    void pagesOfPartitionsFollowEachOtherWithinBothLimits() {
        assertThat(pages(2)).containsExactly("a0 a1", "a2 b0", "b1");
        assertThat(pages(3)).containsExactly("a0 a1 a2", "b0 b1");
        assertThat(pages(1000)).containsExactly("a0 a1 a2 b0", "b1");
    }

    @Test
    void describeTopicPartitionsRefusesUnknownTopicsAndAForeignCursor() {
        var unknown = client.send(Apis.DESCRIBE_TOPIC_PARTITIONS, partitionsOf("none"));
        var foreign = client.send(
                Apis.DESCRIBE_TOPIC_PARTITIONS, partitionsOf("a").setCursor(new Cursor().setTopicName("b")));

        assertError(unknown.topics().find("none").errorCode(), Errors.UNKNOWN_TOPIC_OR_PARTITION);
        assertError(foreign.topics().find("a").errorCode(), Errors.INVALID_REQUEST);
    }

    @Test
    void updateMetadataFromTheWrongEpochChangesNothing() {
        int controllerEpoch = broker.metadata().controllerEpoch();
        long brokerEpoch = broker.identity().epoch();

        assertError(wipeMetadata(controllerEpoch - 1, brokerEpoch), Errors.STALE_CONTROLLER_EPOCH);
        assertError(wipeMetadata(controllerEpoch, brokerEpoch - 1), Errors.STALE_BROKER_EPOCH);
        assertThat(broker.metadata().topic("a")).isNotNull();
    }

    @Test
    void everyIdempotentProducerGetsAnIdOfItsOwnAcrossBlocks() {
        var request = new InitProducerIdRequestData().setTransactionalId(null);

        assertThat(IntStream.range(0, 1_100).mapToObj(i -> client.send(Apis.INIT_PRODUCER_ID, i % 6, request)))
                .allMatch(response -> response.errorCode() == 0 && response.producerEpoch() == 0)
                .extracting("producerId")
                .doesNotHaveDuplicates();
    }

    private static List<String> pages(int limit) {
        var pages = new ArrayList<String>();
        var request = partitionsOf("b", "a").setResponsePartitionLimit(limit);
        while (true) {
            var page = client.send(Apis.DESCRIBE_TOPIC_PARTITIONS, request);
            pages.add(String.join(
                    " ",
                    page.topics().stream()
                            .flatMap(topic -> topic.partitions().stream().map(p -> topic.name() + p.partitionIndex()))
                            .toList()));
            var next = page.nextCursor();
            if (next == null) {
                return pages;
            }
            request.setCursor(new Cursor().setTopicName(next.topicName()).setPartitionIndex(next.partitionIndex()));
        }
    }

    private static short wipeMetadata(int controllerEpoch, long brokerEpoch) {
        var request = new UpdateMetadata.Request(
                9, false, UpdateMetadata.FULL, controllerEpoch, brokerEpoch, List.of(), List.of(), 0);
        return client.send(Apis.UPDATE_METADATA, request).errorCode();
    }

    private static ApiVersionsRequestData hello(String software) {
        return new ApiVersionsRequestData().setClientSoftwareName(software).setClientSoftwareVersion("1.7.1");
    }

    private static MetadataRequestData byName(String... names) {
        return new MetadataRequestData()
                .setTopics(Stream.of(names)
                        .map(name -> new MetadataRequestTopic().setName(name))
                        .toList());
    }

    private static DescribeTopicPartitionsRequestData partitionsOf(String... names) {
        return new DescribeTopicPartitionsRequestData()
                .setTopics(Stream.of(names)
                        .map(name -> new TopicRequest().setName(name))
                        .toList());
    }

    private static Uuid idOf(String topic) {
        return broker.metadata().topic(topic).id();
    }

    private static int[] versionsOf(Api<?, ?> api) {
        return IntStream.rangeClosed(api.oldestVersion(), api.latestVersion()).toArray();
    }

    private static void assertError(short code, Errors expected) {
        assertThat(Errors.forCode(code)).isEqualTo(expected);
    }
}
