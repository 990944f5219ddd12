package dev.klamm.api.admin;

import static dev.klamm.api.admin.AdminShortcuts.ALL_BROKERS;
import static dev.klamm.api.admin.AdminShortcuts.alter;
import static dev.klamm.api.admin.AdminShortcuts.broker;
import static dev.klamm.api.admin.AdminShortcuts.describe;
import static dev.klamm.api.admin.AdminShortcuts.eventually;
import static dev.klamm.api.admin.AdminShortcuts.refusal;
import static dev.klamm.api.admin.AdminShortcuts.result;
import static dev.klamm.api.admin.AdminShortcuts.set;
import static dev.klamm.api.admin.AdminShortcuts.topic;
import static dev.klamm.api.admin.AdminShortcuts.unset;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.klamm.protocol.Apis;
import dev.klamm.testing.LocalCluster;
import dev.klamm.testing.WireClient;
import dev.klamm.testing.ZooKeeperProbe;
import dev.klamm.zookeeper.znode.ConfigZnode;
import dev.klamm.zookeeper.znode.Write;
import dev.klamm.zookeeper.znode.ZnodePaths;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp.OpType;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.ConfigEntry.ConfigSource;
import org.apache.kafka.clients.admin.ConfigEntry.ConfigSynonym;
import org.apache.kafka.clients.admin.ListConfigResourcesOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.message.AlterConfigsRequestData;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Changes of settings on two brokers. The error codes are those of Kafka 3.9.2. */
class LiveConfigTest {
    private static final String LARGE = "x".repeat(2000);
    private static LocalCluster cluster;
    private static Admin admin;
    private static ZooKeeperProbe zooKeeper;

    @BeforeAll
    static void start() {
        cluster = LocalCluster.start(2, Map.of("log.retention.hours", "100"));
        admin = cluster.clients().admin();
        zooKeeper = ZooKeeperProbe.of(cluster.broker(1));
        cluster.clients().createTopic("plain", 1, 1);
    }

    @AfterAll
    static void stop() {
        zooKeeper.close();
        admin.close();
        cluster.close();
    }

    @Test
    void aTopicsChangeIsStoredInKafkasShapeAndReachesItsLeader() {
        createOn(2, "limited");
        set(admin, topic("limited"), "max.message.bytes", 1000);

        awaitLargeWrites("limited", false);
        assertThat(zooKeeper.get("/config/topics/limited").orElseThrow().text())
                .isEqualTo("{\"version\":1,\"config\":{\"max.message.bytes\":\"1000\"}}");
        assertThat(zooKeeper.children("/config/changes"))
                .map(notification -> zooKeeper
                        .get("/config/changes/" + notification)
                        .orElseThrow()
                        .text())
                .contains("{\"version\":2,\"entity_path\":\"topics/limited\"}");

        unset(admin, topic("limited"), "max.message.bytes");
        awaitLargeWrites("limited", true);
    }

    @Test
    void topicsInheritFromTheirBrokerAndThenFromTheClusterAlsoAfterARestart() {
        createOn(1, "on-one");
        createOn(2, "on-two");
        set(admin, ALL_BROKERS, "message.max.bytes", 1000);
        set(admin, broker(1), "message.max.bytes", 5000);
        cluster.restart(2);

        awaitLargeWrites("on-two", false);
        awaitLargeWrites("on-one", true);
        unset(admin, broker(1), "message.max.bytes");
        awaitLargeWrites("on-one", false);
        unset(admin, ALL_BROKERS, "message.max.bytes");
        awaitLargeWrites("on-one", true);
        awaitLargeWrites("on-two", true);
    }

    @Test
    void aValueIsDescribedWithAllItsLayers() {
        set(admin, ALL_BROKERS, "log.retention.ms", 5_000_000);
        eventually(
                () -> assertThat(describe(admin, topic("plain"), "retention.ms").source())
                        .isEqualTo(ConfigSource.DYNAMIC_DEFAULT_BROKER_CONFIG));
        for (int id : List.of(1, 2)) {
            set(admin, broker(id), "log.retention.ms", 6_000_000);
        }

        assertThat(describe(admin, ALL_BROKERS, "log.retention.ms").value()).isEqualTo("5000000");
        assertThat(describe(admin, broker(2), "log.retention.ms").isReadOnly()).isFalse();
        assertThat(describe(admin, topic("plain"), "retention.ms").synonyms())
                .extracting(ConfigSynonym::name, ConfigSynonym::value, ConfigSynonym::source)
                .containsExactly(
                        tuple("log.retention.ms", "6000000", ConfigSource.DYNAMIC_BROKER_CONFIG),
                        tuple("log.retention.ms", "5000000", ConfigSource.DYNAMIC_DEFAULT_BROKER_CONFIG),
                        tuple("log.retention.hours", "100", ConfigSource.STATIC_BROKER_CONFIG),
                        tuple("log.retention.hours", "168", ConfigSource.DEFAULT_CONFIG));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            TOPIC         | plain  | SET    | retention.ms        | -2    | INVALID_CONFIG  | at least -1
            TOPIC         | plain  | SET    | retention.msec      | 1     | INVALID_CONFIG  | Did you mean retention.ms?
            TOPIC         | plain  | SET    | retention.ms        |       | INVALID_REQUEST | Null value
            TOPIC         | plain  | APPEND | retention.ms        | 1     | INVALID_CONFIG  | Use SET
            TOPIC         | plain  | APPEND | cleanup.policy      | purge | INVALID_CONFIG  | one of compact, delete
            TOPIC         | absent | SET    | retention.ms        | 1     | UNKNOWN_TOPIC_OR_PARTITION | no topic
            TOPIC         | a/b    | SET    | retention.ms        | 1     | UNKNOWN_TOPIC_OR_PARTITION | no topic
            TOPIC         | ''     | SET    | retention.ms        | 1     | INVALID_REQUEST | Name a topic
            BROKER        | 1      | SET    | log.dirs            | /x    | INVALID_REQUEST | Cannot update these configs dynamically
            BROKER        | 1      | SET    | num.io.threads      | 4     | INVALID_REQUEST | no effect
            BROKER        | 1      | SET    | log.retention.ms    | 0     | INVALID_REQUEST | would keep no record
            BROKER        | 1      | SET    | log.retention.ms    | ''    | INVALID_REQUEST | needs a value
            BROKER        | ''     | SET    | log.segment.bytes   | big   | INVALID_REQUEST | a whole number
            BROKER        | ''     | SET    | retention.ms        | 1     | INVALID_REQUEST | Did you mean log.retention.ms?
            BROKER        | 1      | APPEND | log.retention.ms    | 1     | INVALID_CONFIG  | Use SET
            BROKER_LOGGER | 1      | SET    | no.such.logger      | INFO  | INVALID_CONFIG  | no logger
            BROKER_LOGGER | 1      | SET    | root                | LOUD  | INVALID_CONFIG  | no level
            BROKER_LOGGER | 1      | DELETE | root                |       | INVALID_REQUEST | needs a level
            BROKER_LOGGER | 1      | APPEND | root                | INFO  | INVALID_REQUEST | no list
            """)
    void aBadChangeIsRefusedAndStoresNothing(
            ConfigResource.Type type,
            String name,
            OpType operation,
            String key,
            String value,
            Errors error,
            String cause) {
        List<String> notifications = zooKeeper.children(ZnodePaths.CONFIG_CHANGES);

        assertThat(refusal(alter(admin, new ConfigResource(type, name), operation, key, value)))
                .isInstanceOf(error.exception().getClass())
                .hasMessageContaining(cause);
        assertThat(zooKeeper.children(ZnodePaths.CONFIG_CHANGES)).isEqualTo(notifications);
    }

    @Test
    void listsGrowAndShrinkAndNoConcurrentEditIsLost() {
        createOn(1, "lists");
        ConfigResource lists = topic("lists");
        result(alter(admin, lists, OpType.APPEND, "cleanup.policy", "compact,delete"));
        eventually(() ->
                assertThat(describe(admin, lists, "cleanup.policy").value()).isEqualTo("delete,compact"));
        result(alter(admin, lists, OpType.SUBTRACT, "cleanup.policy", "delete"));
        assertThat(describe(admin, lists, "cleanup.policy").value()).isEqualTo("compact");

        String key = "leader.replication.throttled.replicas";
        List<String> items = IntStream.range(0, 12).mapToObj(i -> i + ":1").toList();
        try (Admin other = cluster.clients().admin()) {
            items.stream()
                    .map(item -> alter(item.hashCode() % 2 == 0 ? admin : other, lists, OpType.APPEND, key, item))
                    .toList()
                    .forEach(AdminShortcuts::result);
        }
        assertThat(describe(admin, lists, key).value().split(",")).containsExactlyInAnyOrderElementsOf(items);
    }

    @Test
    void alterConfigsReplacesEverythingUnlessItOnlyValidates() {
        cluster.clients().createTopic(new NewTopic("replaced", 1, (short) 1).configs(Map.of("segment.ms", "9000")));
        var resource = new AlterConfigsRequestData.AlterConfigsResource()
                .setResourceType(ConfigResource.Type.TOPIC.id())
                .setResourceName("replaced");
        resource.configs()
                .add(new AlterConfigsRequestData.AlterableConfig()
                        .setName("flush.ms")
                        .setValue("7"));
        var request = new AlterConfigsRequestData().setValidateOnly(true);
        request.resources().add(resource);

        try (var client = new WireClient(cluster.broker(1).listeners().get(0).port())) {
            assertThat(client.send(Apis.ALTER_CONFIGS, 0, request)
                            .responses()
                            .get(0)
                            .errorCode())
                    .isZero();
            assertThat(describe(admin, topic("replaced"), "segment.ms").value()).isEqualTo("9000");
            assertThat(client.send(Apis.ALTER_CONFIGS, request.setValidateOnly(false))
                            .responses()
                            .get(0)
                            .errorCode())
                    .isZero();
        }
        assertThat(describe(admin, topic("replaced"), "segment.ms").source())
                .isNotEqualTo(ConfigSource.DYNAMIC_TOPIC_CONFIG);
        assertThat(describe(admin, topic("replaced"), "flush.ms").value()).isEqualTo("7");
    }

    @Test
    void unusableValuesThatKafkaStoredAreSkippedAndBlockNoChange() {
        Map<String, String> inherited = Map.of(
                "num.io.threads", "16", "num.partitions", "9", "log.segment.bytes", "big", "log.roll.ms", "12345");
        set(admin, broker(2), "log.roll.ms", 1_000_000);
        zooKeeper.write(
                Write.set("/config/brokers/2", new ConfigZnode(inherited).toBytes(), Write.ANY_VERSION),
                Write.createSequential(
                        ZnodePaths.CONFIG_CHANGE_PREFIX,
                        "{\"version\":2,\"entity_path\":\"brokers/2\"}".getBytes(UTF_8)));

        eventually(() ->
                assertThat(describe(admin, broker(2), "log.roll.ms").value()).isEqualTo("12345"));
        assertThat(describe(admin, broker(2), "num.partitions").value()).isEqualTo("1");
        assertThat(describe(admin, broker(2), "log.segment.bytes").isDefault()).isTrue();
        set(admin, broker(2), "log.roll.ms", 2_000_000);
        unset(admin, broker(2), "num.io.threads");
        assertThat(describe(admin, broker(2), "num.io.threads").isDefault()).isTrue();
    }

    @Test
    void aLevelHoldsForAPackageUntilItIsDeleted() {
        var loggers = new ConfigResource(ConfigResource.Type.BROKER_LOGGER, "1");
        Logger inPackage = LoggerFactory.getLogger(getClass());
        String before = describe(admin, loggers, "dev.klamm.api.admin").value();

        set(admin, loggers, "dev.klamm.api.admin", "TRACE");
        assertThat(inPackage.isTraceEnabled()).isTrue();
        assertThat(describe(admin, loggers, inPackage.getName()))
                .returns("TRACE", ConfigEntry::value)
                .returns(ConfigSource.DYNAMIC_BROKER_LOGGER_CONFIG, ConfigEntry::source);
        unset(admin, loggers, "dev.klamm.api.admin");
        assertThat(describe(admin, loggers, inPackage.getName()).value()).isEqualTo(before);
    }

    @Test
    void resourcesAreListedByType() {
        var options = new ListConfigResourcesOptions();
        eventually(() -> assertThat(result(admin.listConfigResources(Set.of(ConfigResource.Type.BROKER), options)
                        .all()))
                .containsExactlyInAnyOrder(broker(1), broker(2)));
        assertThat(result(admin.listConfigResources().all()))
                .contains(topic("plain"), new ConfigResource(ConfigResource.Type.BROKER_LOGGER, "1"));
    }

    private static void createOn(int brokerId, String name) {
        cluster.clients().createTopic(new NewTopic(name, Map.of(0, List.of(brokerId))));
    }

    private static void awaitLargeWrites(String topic, boolean accepted) {
        try (var producer = cluster.clients().producer(Map.of("enable.idempotence", false))) {
            eventually(() -> {
                var sent = producer.send(new ProducerRecord<>(topic, LARGE));
                if (accepted) {
                    result(sent);
                } else {
                    assertThat(refusal(sent)).isInstanceOf(RecordTooLargeException.class);
                }
            });
        }
    }
}
