package dev.klamm.api.admin;

import static dev.klamm.api.admin.AdminShortcuts.alter;
import static dev.klamm.api.admin.AdminShortcuts.describe;
import static dev.klamm.api.admin.AdminShortcuts.eventually;
import static dev.klamm.api.admin.AdminShortcuts.refusal;
import static dev.klamm.api.admin.AdminShortcuts.result;
import static dev.klamm.api.admin.AdminShortcuts.set;
import static dev.klamm.api.admin.AdminShortcuts.unset;
import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.protocol.Apis;
import dev.klamm.testing.LocalCluster;
import dev.klamm.testing.WireClient;
import dev.klamm.testing.ZooKeeperProbe;
import dev.klamm.zookeeper.znode.NamedConfigZnode;
import dev.klamm.zookeeper.znode.Write;
import dev.klamm.zookeeper.znode.ZnodePaths;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.ListConfigResourcesOptions;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.message.ConsumerGroupHeartbeatRequestData;
import org.apache.kafka.common.message.ConsumerGroupHeartbeatResponseData;
import org.apache.kafka.common.message.DescribeConfigsRequestData;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The settings of groups and the subscriptions to clients' metrics, on one broker. */
class GroupConfigsTest {
    private static final String INTERVAL = "consumer.heartbeat.interval.ms";
    private static LocalCluster cluster;
    private static Admin admin;

    @BeforeAll
    static void start() {
        cluster = LocalCluster.start(1, Map.of("offsets.topic.num.partitions", "1"));
        admin = cluster.clients().admin();
    }

    @AfterAll
    static void stop() {
        admin.close();
        cluster.close();
    }

    @Test
    void aChangeIsInForceWhenItIsAnsweredAndAfterARestartBesideADamagedZnode() {
        assertThat(heartbeatIntervalOf("tuned")).isEqualTo(5000);
        set(admin, group("tuned"), INTERVAL, 7000);
        assertThat(heartbeatIntervalOf("tuned")).isEqualTo(7000);
        try (var zooKeeper = ZooKeeperProbe.of(cluster.broker(1))) {
            assertThat(zooKeeper.get("/config/groups/tuned").orElseThrow().text())
                    .isEqualTo("{\"version\":1,\"name\":\"tuned\",\"config\":{\"" + INTERVAL + "\":\"7000\"}}");
            zooKeeper.write(Write.create("/config/groups/damaged", new byte[] {'{'}));
        }

        cluster.restart(1);

        assertThat(heartbeatIntervalOf("tuned")).isEqualTo(7000);
        set(admin, group("damaged"), INTERVAL, 8000);
        assertThat(heartbeatIntervalOf("damaged")).isEqualTo(8000);
        unset(admin, group("tuned"), INTERVAL);
        assertThat(heartbeatIntervalOf("tuned")).isEqualTo(5000);
    }

    @Test
    void anyIdHasSettingsOfItsOwnAndIsListedWhileItHasThem() {
        List<String> ids = List.of(".", "..", "a/b", "a%2Fb", "\0", "😀", "<default>", "x".repeat(3000));
        ids.forEach(id -> set(admin, group(id), INTERVAL, 6000 + ids.indexOf(id)));

        assertThat(listed(ConfigResource.Type.GROUP)).containsAll(ids);
        for (String id : ids) {
            ConfigEntry entry = describe(admin, group(id), INTERVAL);
            assertThat(entry.value()).isEqualTo(Integer.toString(6000 + ids.indexOf(id)));
            assertThat(entry.source()).isEqualTo(ConfigEntry.ConfigSource.DYNAMIC_GROUP_CONFIG);
            assertThat(entry.synonyms()).map(synonym -> synonym.name()).containsExactly(INTERVAL, "group." + INTERVAL);
            unset(admin, group(id), INTERVAL);
        }
        assertThat(listed(ConfigResource.Type.GROUP)).doesNotContainAnyElementsOf(ids);
        assertThat(refusal(alter(admin, group("x".repeat(5000)), AlterConfigOp.OpType.SET, INTERVAL, "6000")))
                .hasMessageContaining("the limit is 4096");
    }

    @Test
    void oneRequestCannotCreateMoreThanTheLimit() {
        Map<ConfigResource, Collection<AlterConfigOp>> changes = new HashMap<>();
        var operation = new AlterConfigOp(new ConfigEntry("metrics", "*"), AlterConfigOp.OpType.SET);
        for (int i = 0; i < 110; i++) {
            changes.put(new ConfigResource(ConfigResource.Type.CLIENT_METRICS, "watch-" + i), List.of(operation));
        }

        assertThat(refusal(admin.incrementalAlterConfigs(changes).all())).hasMessageContaining("limit of 100");

        assertThat(listed(ConfigResource.Type.CLIENT_METRICS)).hasSizeBetween(1, 100);
    }

    @Test
    void allGroupsTogetherTakeOnlySoManyBytes() {
        List<String> large = List.of("large-1", "large-2", "large-3", "large-4", "large-5");
        set(admin, group("creates-the-parent"), INTERVAL, 6000);
        try (var zooKeeper = ZooKeeperProbe.of(cluster.broker(1))) {
            for (String id : large) {
                byte[] padded = new NamedConfigZnode(id, Map.of("padding", "x".repeat(900_000))).toBytes();
                zooKeeper.write(Write.create("/config/groups/" + id, padded));
            }
            // After a notification that names nothing, the broker reads everything again.
            zooKeeper.write(Write.create(ZnodePaths.CONFIG_CHANGES + "/unreadable", new byte[0]));
        }
        eventually(() -> assertThat(listed(ConfigResource.Type.GROUP)).containsAll(large));

        assertThat(refusal(alter(admin, group("small"), AlterConfigOp.OpType.SET, INTERVAL, "6000")))
                .hasMessageContaining("limit of 4 MiB");

        large.forEach(id -> unset(admin, group(id), "padding"));
        set(admin, group("small"), INTERVAL, 6000);
    }

    @Test
    void oneRequestDescribesOnlySoManyGroups() {
        List<ConfigResource> groups =
                IntStream.range(0, 2001).mapToObj(i -> group("many-" + i)).toList();
        var request = new DescribeConfigsRequestData();
        groups.forEach(each -> request.resources()
                .add(new DescribeConfigsRequestData.DescribeConfigsResource()
                        .setResourceType(each.type().id())
                        .setResourceName(each.name())
                        .setConfigurationKeys(List.of(INTERVAL))));

        try (var client = new WireClient(cluster.broker(1).listeners().get(0).port())) {
            assertThat(client.send(Apis.DESCRIBE_CONFIGS, request).results())
                    .filteredOn(result -> result.errorCode() != 0)
                    .singleElement()
                    .satisfies(result -> assertThat(result.errorMessage()).contains("at most 2000"));
        }
    }

    private static int heartbeatIntervalOf(String groupId) {
        var request = new ConsumerGroupHeartbeatRequestData()
                .setGroupId(groupId)
                .setMemberId("only")
                .setRebalanceTimeoutMs(60_000)
                .setSubscribedTopicNames(List.of())
                .setTopicPartitions(List.of());
        // This creates the coordinator's topic, and waits until it is loaded.
        result(admin.listConsumerGroupOffsets(groupId).all());
        try (var client = new WireClient(cluster.broker(1).listeners().get(0).port())) {
            ConsumerGroupHeartbeatResponseData response = client.send(Apis.CONSUMER_GROUP_HEARTBEAT, 1, request);
            return response.heartbeatIntervalMs();
        }
    }

    private static List<String> listed(ConfigResource.Type type) {
        return result(admin.listConfigResources(Set.of(type), new ListConfigResourcesOptions())
                        .all())
                .stream()
                .map(ConfigResource::name)
                .toList();
    }

    private static ConfigResource group(String id) {
        return new ConfigResource(ConfigResource.Type.GROUP, id);
    }
}
