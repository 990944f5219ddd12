package dev.klamm.api.admin;

import static dev.klamm.testing.Clients.TIMEOUT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.klamm.protocol.Apis;
import dev.klamm.testing.LocalCluster;
import dev.klamm.testing.WireClient;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.ConfigEntry.ConfigSource;
import org.apache.kafka.clients.admin.CreateTopicsOptions;
import org.apache.kafka.clients.admin.CreateTopicsResult;
import org.apache.kafka.clients.admin.DescribeConfigsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicCollection;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.message.CreateTopicsRequestData;
import org.apache.kafka.common.message.CreateTopicsRequestData.CreatableTopic;
import org.apache.kafka.common.message.DeleteTopicsRequestData;
import org.apache.kafka.common.message.DeleteTopicsRequestData.DeleteTopicState;
import org.apache.kafka.common.message.DescribeConfigsRequestData;
import org.apache.kafka.common.message.DescribeConfigsRequestData.DescribeConfigsResource;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Creating, describing and deleting topics on one broker, as clients do it. */
class TopicRequestsTest {
    private static final int TIMEOUT_MS = (int) TIMEOUT.toMillis();

    private static LocalCluster cluster;
    private static Admin admin;

    @BeforeAll
    static void start() throws Exception {
        cluster = LocalCluster.start(
                1,
                Map.of(
                        "num.partitions",
                        "2",
                        "log.retention.hours",
                        "1",
                        "num.io.threads",
                        "4",
                        "password.encoder.secret",
                        "s3cret"));
        admin = cluster.clients().admin();
        admin.createTopics(List.of(topic("taken.name"))).all().get();
    }

    @AfterAll
    static void stop() {
        admin.close();
        cluster.close();
    }

    @Test
    void aCreationReturnsTheRealValuesOnceLeadersAreElected() throws Exception {
        CreateTopicsResult result =
                admin.createTopics(List.of(new NewTopic("made", -1, (short) -1).configs(Map.of("segment.ms", "5000"))));

        assertThat(result.numPartitions("made").get()).isEqualTo(2);
        assertThat(result.replicationFactor("made").get()).isEqualTo(1);
        assertThat(result.config("made").get().get("segment.ms").value()).isEqualTo("5000");
        assertThat(cluster.broker(1)
                        .metadata()
                        .topic(result.topicId("made").get())
                        .partitions()
                        .values())
                .hasSize(2)
                .allMatch(partition -> partition.leader() == 1);
    }

    static Stream<Arguments> refusals() {
        return Stream.of(
                Arguments.of(topic(".."), Errors.INVALID_TOPIC_EXCEPTION),
                Arguments.of(topic("a/b"), Errors.INVALID_TOPIC_EXCEPTION),
                Arguments.of(topic("x".repeat(32_767)), Errors.INVALID_TOPIC_EXCEPTION),
                Arguments.of(topic("taken_name"), Errors.INVALID_TOPIC_EXCEPTION),
                Arguments.of(topic("__cluster_metadata"), Errors.INVALID_REQUEST),
                Arguments.of(new NewTopic("taken.name", 1, (short) 3), Errors.TOPIC_ALREADY_EXISTS),
                Arguments.of(new NewTopic("bad", 0, (short) 1), Errors.INVALID_PARTITIONS),
                Arguments.of(new NewTopic("bad", Integer.MAX_VALUE, (short) 1), Errors.INVALID_PARTITIONS),
                Arguments.of(new NewTopic("bad", 1, (short) 0), Errors.INVALID_REPLICATION_FACTOR),
                Arguments.of(new NewTopic("bad", 1, (short) 2), Errors.INVALID_REPLICATION_FACTOR),
                Arguments.of(new NewTopic("bad", Map.of(1, List.of(1))), Errors.INVALID_REPLICA_ASSIGNMENT),
                Arguments.of(topic("bad").configs(Map.of("retention.ms", "soon")), Errors.INVALID_CONFIG),
                Arguments.of(topic("bad").configs(Map.of("colour", "red")), Errors.INVALID_CONFIG));
    }

    @ParameterizedTest(name = "{index}: {1}")
    @MethodSource("refusals")
    void aBadTopicGetsKafkasErrorWithOrWithoutValidateOnly(NewTopic topic, Errors expected) throws Exception {
        for (boolean validateOnly : List.of(true, false)) {
            assertFails(
                    admin.createTopics(List.of(topic), new CreateTopicsOptions().validateOnly(validateOnly))
                            .all(),
                    expected);
        }
        assertFails(describe(ConfigResource.Type.TOPIC, "bad"), Errors.UNKNOWN_TOPIC_OR_PARTITION);
    }

    @Test
    void validatingCreatesNothing() throws Exception {
        CreateTopicsResult result =
                admin.createTopics(List.of(topic("tried")), new CreateTopicsOptions().validateOnly(true));

        assertThat(result.numPartitions("tried").get()).isEqualTo(1);
        assertFails(describe(ConfigResource.Type.TOPIC, "tried"), Errors.UNKNOWN_TOPIC_OR_PARTITION);
    }

    @Test
    void ofRacingCreationsOneWinsWithItsOwnConfig() throws Exception {
        List<WireClient> clients =
                Stream.generate(TopicRequestsTest::wire).limit(6).toList();
        var sent = IntStream.range(0, clients.size())
                .mapToObj(i -> {
                    CreateTopicsRequestData request = creation(TIMEOUT_MS, "raced");
                    request.topics()
                            .find("raced")
                            .configs()
                            .add(new CreateTopicsRequestData.CreatableTopicConfig()
                                    .setName("retention.ms")
                                    .setValue("100" + i));
                    return clients.get(i).write(Apis.CREATE_TOPICS, 7, request);
                })
                .toList();

        List<Errors> errors = IntStream.range(0, clients.size())
                .mapToObj(i -> Errors.forCode(
                        clients.get(i).read(sent.get(i)).topics().find("raced").errorCode()))
                .toList();
        clients.forEach(WireClient::close);

        assertThat(errors)
                .containsOnly(Errors.NONE, Errors.TOPIC_ALREADY_EXISTS)
                .containsOnlyOnce(Errors.NONE);
        assertThat(describe(ConfigResource.Type.TOPIC, "raced")
                        .get()
                        .get("retention.ms")
                        .value())
                .isEqualTo("100" + errors.indexOf(Errors.NONE));
    }

    @Test
    void onlyADuplicateNameIsRefusedAndAZeroTimeoutStillCreatesTheTopic() {
        try (WireClient client = wire()) {
            var topics = client.send(Apis.CREATE_TOPICS, creation(0, "twice", "twice", "unawaited"))
                    .topics();

            assertThat(topics.find("twice").errorCode()).isEqualTo(Errors.INVALID_REQUEST.code());
            assertThat(Errors.forCode(topics.find("unawaited").errorCode()))
                    .isIn(Errors.REQUEST_TIMED_OUT, Errors.NONE);
            await().atMost(TIMEOUT).until(() -> cluster.broker(1).metadata().topic("unawaited") != null);
            // The response has the topic id with either of the two codes.
            assertThat(topics.find("unawaited").topicId())
                    .isEqualTo(cluster.broker(1).metadata().topic("unawaited").id());
            assertThat(topics.find("twice").topicId()).isEqualTo(Uuid.ZERO_UUID);
        }
    }

    @Test
    void aDeletedTopicCanBeCreatedAgainAtOnceAndInheritsNothing() throws Exception {
        Uuid first = admin.createTopics(List.of(topic("again").configs(Map.of("segment.ms", "5000"))))
                .topicId("again")
                .get();
        cluster.clients().write("again", 0, List.of("old"));

        admin.deleteTopics(TopicCollection.ofTopicIds(List.of(first))).all().get();
        admin.createTopics(List.of(topic("again"))).all().get();

        assertThat(cluster.clients().read("again", 0)).isEmpty();
        assertThat(describe(ConfigResource.Type.TOPIC, "again")
                        .get()
                        .get("segment.ms")
                        .isDefault())
                .isTrue();
        assertFails(
                admin.deleteTopics(TopicCollection.ofTopicIds(List.of(first))).all(), Errors.UNKNOWN_TOPIC_ID);
    }

    @Test
    void deletingWhatIsNoTopicIsRefused() {
        for (String name : List.of("absent", "..", "taken.name/partitions")) {
            assertFails(admin.deleteTopics(List.of(name)).all(), Errors.UNKNOWN_TOPIC_OR_PARTITION);
        }
    }

    @Test
    void aTopicsSettingsSayWhereTheyComeFrom() throws Exception {
        admin.createTopics(List.of(topic("described").configs(Map.of("cleanup.policy", "compact"))))
                .all()
                .get();

        Config config = describe(ConfigResource.Type.TOPIC, "described").get();

        assertThat(config.get("cleanup.policy").source()).isEqualTo(ConfigSource.DYNAMIC_TOPIC_CONFIG);
        assertThat(config.get("segment.bytes").source()).isEqualTo(ConfigSource.DEFAULT_CONFIG);
        ConfigEntry retention = config.get("retention.ms");
        assertThat(retention.value()).isEqualTo("3600000");
        assertThat(retention.type()).isEqualTo(ConfigEntry.ConfigType.LONG);
        assertThat(retention.documentation()).isNotBlank();
        assertThat(retention.synonyms())
                .map(synonym -> synonym.name() + "=" + synonym.value() + " " + synonym.source())
                .containsExactly(
                        "log.retention.hours=1 STATIC_BROKER_CONFIG", "log.retention.hours=168 DEFAULT_CONFIG");
    }

    @Test
    void aBrokerDescribesEveryKafkaKeyAndHidesSecrets() throws Exception {
        Config config = describe(ConfigResource.Type.BROKER, "1").get();

        assertThat(config.get("num.partitions").value()).isEqualTo("2");
        assertThat(config.get("num.io.threads").source()).isEqualTo(ConfigSource.STATIC_BROKER_CONFIG);
        assertThat(config.get("transaction.max.timeout.ms").value()).isEqualTo("900000");
        ConfigEntry secret = config.get("password.encoder.secret");
        assertThat(secret.isSensitive()).isTrue();
        assertThat(secret.value()).isNull();
        assertThat(secret.synonyms()).singleElement().matches(synonym -> synonym.value() == null);
    }

    @Test
    void everyVersionIsServed() {
        try (WireClient client = wire()) {
            for (int version = 1; version <= Apis.DELETE_TOPICS.latestVersion(); version++) {
                String name = "version-" + version;
                var resource = new DescribeConfigsResource()
                        .setResourceType(ConfigResource.Type.TOPIC.id())
                        .setResourceName(name)
                        .setConfigurationKeys(List.of("segment.ms"));
                var deletion = version < 6
                        ? new DeleteTopicsRequestData().setTopicNames(List.of(name))
                        : new DeleteTopicsRequestData().setTopics(List.of(new DeleteTopicState().setName(name)));

                var created = client.send(Apis.CREATE_TOPICS, version + 1, creation(TIMEOUT_MS, name));
                var described = client.send(
                        Apis.DESCRIBE_CONFIGS,
                        Math.min(version, 4),
                        new DescribeConfigsRequestData().setResources(List.of(resource)));
                var deleted = client.send(Apis.DELETE_TOPICS, version, deletion.setTimeoutMs(TIMEOUT_MS));
                var refused = client.send(Apis.CREATE_TOPICS, version + 1, creation(TIMEOUT_MS, ".."));

                assertThat(created.topics().find(name).errorCode()).isZero();
                assertThat(described.results().get(0).configs())
                        .singleElement()
                        .matches(entry -> entry.value().equals("604800000"));
                assertThat(deleted.responses().find(name).errorCode()).isZero();
                assertThat(refused.topics().find("..").errorCode()).isEqualTo(Errors.INVALID_TOPIC_EXCEPTION.code());
                assertThat(cluster.broker(1).metadata().topic(name)).isNull();
            }
        }
    }

    private static NewTopic topic(String name) {
        return new NewTopic(name, 1, (short) 1);
    }

    private static CreateTopicsRequestData creation(int timeoutMs, String... names) {
        CreateTopicsRequestData request = new CreateTopicsRequestData().setTimeoutMs(timeoutMs);
        for (String name : names) {
            request.topics()
                    .add(new CreatableTopic().setName(name).setNumPartitions(1).setReplicationFactor((short) 1));
        }
        return request;
    }

    private static WireClient wire() {
        return new WireClient(cluster.broker(1).listeners().get(0).port());
    }

    private static KafkaFuture<Config> describe(ConfigResource.Type type, String name) {
        ConfigResource resource = new ConfigResource(type, name);
        return admin.describeConfigs(
                        List.of(resource),
                        new DescribeConfigsOptions().includeSynonyms(true).includeDocumentation(true))
                .values()
                .get(resource);
    }

    private static void assertFails(KafkaFuture<?> future, Errors expected) {
        assertThat(future)
                .failsWithin(TIMEOUT)
                .withThrowableOfType(ExecutionException.class)
                .withCauseExactlyInstanceOf(expected.exception().getClass());
    }
}
