package dev.klamm.api.group;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.metadata.Features;
import dev.klamm.metadata.InternalTopic;
import dev.klamm.protocol.Apis;
import dev.klamm.testing.Clients;
import dev.klamm.testing.LocalCluster;
import dev.klamm.testing.WireClient;
import dev.klamm.testing.ZooKeeperProbe;
import dev.klamm.zookeeper.znode.Write;
import dev.klamm.zookeeper.znode.ZnodePaths;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.ListTopicsOptions;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.message.AlterShareGroupOffsetsRequestData;
import org.apache.kafka.common.message.ConsumerGroupHeartbeatRequestData;
import org.apache.kafka.common.message.FindCoordinatorRequestData;
import org.apache.kafka.common.message.GetTelemetrySubscriptionsRequestData;
import org.apache.kafka.common.message.InitializeShareGroupStateRequestData;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.PushTelemetryRequestData;
import org.apache.kafka.common.message.ShareAcknowledgeRequestData;
import org.apache.kafka.common.message.ShareFetchRequestData;
import org.apache.kafka.common.message.ShareGroupHeartbeatRequestData;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;

class FinalizationGateTest {
    @Test
    void aClusterThatMayGoBackToKafkaLetsNoHeartbeatReachTheCoordinator() {
        var handler = new ConsumerGroupHeartbeatHandler(null, new Features(), null);

        var refusal =
                handler.handle(new ConsumerGroupHeartbeatRequestData(), null).result();

        assertThat(refusal.errorCode()).isEqualTo(Errors.UNSUPPORTED_VERSION.code());
        assertThat(refusal.errorMessage()).contains("group.protocol=classic", "klamm finalize");
    }

    @Test
    void aClusterThatMayGoBackToKafkaStoresNothingOfTheNewerProtocols() {
        try (var cluster = LocalCluster.start(1)) {
            try (var zooKeeper = ZooKeeperProbe.of(cluster.broker(1))) {
                zooKeeper.write(Write.delete(ZnodePaths.FINALIZED, Write.ANY_VERSION));
            }
            cluster.restart(1);
            try (var client = new WireClient(
                            Integer.parseInt(cluster.bootstrapServers().replaceAll(".*:", "")));
                    Admin admin = cluster.clients().admin()) {
                assertThat(errorsOfNewerRequests(client)).containsOnly(Errors.UNSUPPORTED_VERSION.code());

                var group = new ConfigResource(ConfigResource.Type.GROUP, "g");
                var change = new AlterConfigOp(
                        new ConfigEntry("share.auto.offset.reset", "earliest"), AlterConfigOp.OpType.SET);
                assertThat(admin.incrementalAlterConfigs(Map.of(group, List.of(change)))
                                .all())
                        .failsWithin(Clients.TIMEOUT)
                        .withThrowableThat()
                        .withMessageContaining("klamm finalize");

                var state = new MetadataRequestData.MetadataRequestTopic().setName(InternalTopic.SHARE_GROUP_STATE);
                client.send(
                        Apis.METADATA,
                        new MetadataRequestData()
                                .setAllowAutoTopicCreation(true)
                                .setTopics(List.of(state)));
                cluster.clients().createTopic("later", 1, 1);
                assertThat(admin.listTopics(new ListTopicsOptions().listInternal(true))
                                .names())
                        .succeedsWithin(Clients.TIMEOUT)
                        .isEqualTo(Set.of("later"));
            }
        }
    }

    private static List<Short> errorsOfNewerRequests(WireClient client) {
        var coordinator = new FindCoordinatorRequestData()
                .setKeyType((byte) 2)
                .setCoordinatorKeys(List.of("g:" + Uuid.ONE_UUID + ":0"));
        var state = new InitializeShareGroupStateRequestData.InitializeStateData()
                .setTopicId(Uuid.ONE_UUID)
                .setPartitions(List.of(new InitializeShareGroupStateRequestData.PartitionData()));
        return List.of(
                client.send(Apis.SHARE_GROUP_HEARTBEAT, new ShareGroupHeartbeatRequestData())
                        .errorCode(),
                client.send(Apis.SHARE_FETCH, new ShareFetchRequestData()).errorCode(),
                client.send(Apis.SHARE_ACKNOWLEDGE, new ShareAcknowledgeRequestData())
                        .errorCode(),
                client.send(Apis.ALTER_SHARE_GROUP_OFFSETS, new AlterShareGroupOffsetsRequestData())
                        .errorCode(),
                client.send(Apis.STREAMS_GROUP_HEARTBEAT, new StreamsGroupHeartbeatRequestData())
                        .errorCode(),
                client.send(Apis.GET_TELEMETRY_SUBSCRIPTIONS, new GetTelemetrySubscriptionsRequestData())
                        .errorCode(),
                client.send(Apis.PUSH_TELEMETRY, new PushTelemetryRequestData()).errorCode(),
                client.send(Apis.FIND_COORDINATOR, coordinator)
                        .coordinators()
                        .get(0)
                        .errorCode(),
                client.send(
                                Apis.INITIALIZE_SHARE_GROUP_STATE,
                                new InitializeShareGroupStateRequestData()
                                        .setGroupId("g")
                                        .setTopics(List.of(state)))
                        .results()
                        .get(0)
                        .partitions()
                        .get(0)
                        .errorCode());
    }
}
