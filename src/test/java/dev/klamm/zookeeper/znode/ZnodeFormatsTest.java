package dev.klamm.zookeeper.znode;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.klamm.metadata.Endpoint;
import io.vertx.core.json.JsonObject;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.Test;

/** The JSON in these tests is what Kafka 3.9, or the older release named, keeps in ZooKeeper. */
class ZnodeFormatsTest {
    @Test
    void registrationHasKafkasFields() {
        String kafka = """
                {"features":{},"listener_security_protocol_map":{"OUTER":"SSL","INNER":"PLAINTEXT"},
                 "endpoints":["OUTER://[::1]:9093","INNER://a.example:9092"],"rack":"r1","jmx_port":-1,"port":9092,
                 "host":"a.example","version":5,"timestamp":"1700000000000"}""";
        var registration = new BrokerZnode(
                List.of(new Endpoint("OUTER", "::1", 9093, (short) 1), new Endpoint("INNER", "a.example", 9092, (short)
                        0)),
                "r1",
                1_700_000_000_000L,
                null);

        assertShape(kafka, registration, BrokerZnode::parse, registration.toBytes());
    }

    @Test
    void registrationByKlammKeepsItsOrigin() {
        var registration = new BrokerZnode(
                List.of(new Endpoint("SSL", "h", 1, (short) 1)), null, 5, new BrokerZnode.Origin("life", "machine"));

        assertThat(BrokerZnode.parse(registration.toBytes())).isEqualTo(registration);
        assertThat(json(registration.toBytes()).getInteger("port")).isEqualTo(-1);
    }

    @Test
    void registrationsOfOldReleasesAreRead() {
        assertThat(BrokerZnode.parse(bytes("{\"version\":1,\"host\":\"h\",\"port\":9}"))
                        .endpoints())
                .containsExactly(new Endpoint("PLAINTEXT", "h", 9, (short) 0));
        assertThat(BrokerZnode.parse(bytes("{\"version\":2,\"host\":null,\"port\":-1,\"endpoints\":[\"SSL://h:9\"]}"))
                        .endpoints())
                .containsExactly(new Endpoint("SSL", "h", 9, (short) 1));
    }

    @Test
    void topicListsOnlyPartitionsThatMoveAsAddingOrRemoving() {
        String kafka = """
                {"partitions":{"0":[1,2],"1":[3,2]},"topic_id":"b8tRS7h4TJ2Vt43Dp85v2A",
                 "adding_replicas":{"1":[3]},"removing_replicas":{"1":[2]},"version":3}""";
        var topic = new TopicZnode(
                Uuid.fromString("b8tRS7h4TJ2Vt43Dp85v2A"),
                new TreeMap<>(Map.of(
                        0,
                        TopicZnode.Replicas.of(List.of(1, 2)),
                        1,
                        new TopicZnode.Replicas(List.of(3, 2), List.of(3), List.of(2)))));

        assertShape(kafka, topic, TopicZnode::parse, topic.toBytes());
        assertThat(TopicZnode.parse(bytes("{\"version\":1,\"partitions\":{\"0\":[1]}}"))
                        .id())
                .isEqualTo(Uuid.ZERO_UUID);
    }

    @Test
    void controllerAndItsEpoch() {
        var claim = new ControllerZnode(2, 17);

        assertShape(
                "{\"version\":2,\"brokerid\":2,\"timestamp\":\"17\",\"kraftControllerEpoch\":-1}",
                claim,
                ControllerZnode::parse,
                claim.toBytes());
        assertThat(new ControllerEpochZnode(12).toBytes()).isEqualTo(bytes("12"));
        assertThat(ControllerEpochZnode.parse(bytes("12")).epoch()).isEqualTo(12);
    }

    @Test
    void partitionStateHasOurFieldsOnlyWhenTheyHoldSomething() {
        var plain = new PartitionStateZnode(3, 1, 7, List.of(1, 2), false, List.of(), List.of(), List.of(), 1, -1, 0);
        var leaderless =
                new PartitionStateZnode(3, -1, 8, List.of(), true, List.of(2), List.of(1), List.of(2), 2, 99, 6);

        assertShape(
                "{\"controller_epoch\":3,\"leader\":1,\"version\":1,\"leader_epoch\":7,\"isr\":[1,2]}",
                plain,
                PartitionStateZnode::parse,
                plain.toBytes());
        assertThat(PartitionStateZnode.parse(leaderless.toBytes())).isEqualTo(leaderless);
    }

    @Test
    void configsAndTheirChanges() {
        var config = new ConfigZnode(Map.of("retention.ms", "5"));
        var change = new ConfigChangeZnode("users", "alice/clients/app");

        assertShape(
                "{\"version\":1,\"config\":{\"retention.ms\":\"5\"}}", config, ConfigZnode::parse, config.toBytes());
        assertShape(
                "{\"version\":2,\"entity_path\":\"users/alice/clients/app\"}",
                change,
                ConfigChangeZnode::parse,
                change.toBytes());
        assertThat(ConfigChangeZnode.parse(bytes("{\"version\":1,\"entity_type\":\"topics\",\"entity_name\":\"t\"}")))
                .isEqualTo(new ConfigChangeZnode("topics", "t"));
    }

    @Test
    void notifications() {
        var isr = new PartitionListZnode(List.of(new TopicPartition("t", 4)));
        var logDir = new LogDirEventZnode(3);

        assertShape(
                "{\"version\":1,\"partitions\":[{\"topic\":\"t\",\"partition\":4}]}",
                isr,
                PartitionListZnode::parse,
                isr.toBytes());
        assertShape("{\"version\":1,\"broker\":3,\"event\":1}", logDir, LogDirEventZnode::parse, logDir.toBytes());
    }

    @Test
    void producerIdsAndTheClusterIdAreStrings() {
        var block = new ProducerIdBlockZnode(1, 1000, 1999);
        var cluster = new ClusterIdZnode("abc");

        assertShape(
                "{\"version\":1,\"broker\":1,\"block_start\":\"1000\",\"block_end\":\"1999\"}",
                Optional.of(block),
                ProducerIdBlockZnode::parse,
                block.toBytes());
        assertThat(ProducerIdBlockZnode.parse(new byte[0])).isEmpty();
        assertShape("{\"version\":\"1\",\"id\":\"abc\"}", cluster, ClusterIdZnode::parse, cluster.toBytes());
    }

    @Test
    void malformedDataFailsInOneWay() {
        for (String data : List.of("", "null", "[]", "{", "{}", "{\"leader\":\"x\",\"endpoints\":[7]}")) {
            assertThatThrownBy(() -> PartitionStateZnode.parse(bytes(data)))
                    .isInstanceOf(IllegalArgumentException.class);
            assertThatThrownBy(() -> BrokerZnode.parse(bytes(data))).isInstanceOf(IllegalArgumentException.class);
        }
    }

    private static <T> void assertShape(String kafka, T value, Function<byte[], T> parser, byte[] written) {
        assertThat(parser.apply(bytes(kafka))).isEqualTo(value);
        assertThat(json(written)).isEqualTo(new JsonObject(kafka));
    }

    private static JsonObject json(byte[] data) {
        return new JsonObject(new String(data, UTF_8));
    }

    private static byte[] bytes(String text) {
        return text.getBytes(UTF_8);
    }
}
