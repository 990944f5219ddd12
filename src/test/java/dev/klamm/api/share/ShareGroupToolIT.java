package dev.klamm.api.share;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.klamm.cli.tool.InProcessCommands;
import dev.klamm.protocol.Apis;
import dev.klamm.testing.Clients;
import dev.klamm.testing.KafkaRelease;
import dev.klamm.testing.KafkaTools;
import dev.klamm.testing.LocalCluster;
import dev.klamm.testing.WireClient;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.common.message.ShareGroupHeartbeatRequestData;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Kafka 4.4's own tools on a share group whose partitions have different leaders. */
@Tag("external")
class ShareGroupToolIT {
    private static final String TOPIC = "jobs";
    private static final String GROUP = "--group=workers";

    private final KafkaTools tools = KafkaTools.of(KafkaRelease.V4_4);
    private String server;

    @Test
    void shareGroupsManagesItAndDumpLogDecodesItsRecords() {
        try (LocalCluster cluster = LocalCluster.start(
                2,
                Map.of(
                        "offsets.topic.num.partitions", "1",
                        "offsets.topic.replication.factor", "2",
                        "share.coordinator.state.topic.num.partitions", "2"))) {
            server = "--bootstrap-server=" + cluster.bootstrapServers();
            cluster.clients().createTopic(TOPIC, 2, 1);
            cluster.clients().write(TOPIC, 0, List.of("a", "b", "c"));
            cluster.clients().write(TOPIC, 1, List.of("d"));

            shareGroups("--reset-offsets", GROUP, "--topic", TOPIC, "--to-earliest", "--execute");
            assertThat(shareGroups("--list")).contains("workers");
            assertThat(shareGroups("--describe", GROUP))
                    .containsPattern("workers +jobs +0 +0 +3")
                    .containsPattern("workers +jobs +1 +0 +1");

            assertThat(tools.run("console-share-consumer", server, GROUP, "--topic", TOPIC, "--max-messages", "4")
                            .lines())
                    .containsExactlyInAnyOrder("a", "b", "c", "d");
            assertThat(shareGroups("--describe", GROUP))
                    .containsPattern("workers +jobs +0 +3 +0")
                    .containsPattern("workers +jobs +1 +1 +0");
            cluster.clients().write(TOPIC, 0, List.of("e"));
            cluster.clients().write(TOPIC, 1, List.of("f"));
            assertThat(InProcessCommands.run(cluster.bootstrapServers(), 0, "groups describe workers"))
                    .containsPattern("WAITING +2\n");

            heartbeat(cluster, 0);
            assertThat(shareGroups("--describe", GROUP, "--state")).containsPattern("Stable +1");
            assertThat(shareGroups("--describe", GROUP, "--members")).contains("ann", "jobs:0,1");
            heartbeat(cluster, -1);

            shareGroups("--delete-offsets", GROUP, "--topic", TOPIC);
            assertThat(shareGroups("--describe", GROUP)).doesNotContain(TOPIC);
            assertThat(shareGroups("--delete", GROUP)).contains("successful");
            assertThat(shareGroups("--list")).doesNotContain("workers");

            Path segment = cluster.plan().logDir(1).resolve("__consumer_offsets-0/00000000000000000000.log");
            KafkaTools.Outcome dump = tools.attempt("dump-log", "--offsets-decoder", "--files", segment.toString());
            assertThat(dump.err()).isEmpty();
            assertThat(dump.out())
                    .doesNotContain("Error")
                    .contains("\"subscribedTopicNames\":[\"jobs\"]", "\"metadataHash\":", "\"assignmentTimestamp\":")
                    .contains("\"initializingTopics\":[{", "\"initializedTopics\":[{", "\"deletingTopics\":[{")
                    .contains("\"topicPartitions\":[{", "\"assignedPartitions\":[{");
        }
    }

    private String shareGroups(String... arguments) {
        return tools.run(
                "share-groups",
                Stream.concat(Stream.of(server), Stream.of(arguments)).toArray(String[]::new));
    }

    /** Tries both brokers, of which one is the coordinator. */
    private static void heartbeat(LocalCluster cluster, int epoch) {
        var request = new ShareGroupHeartbeatRequestData()
                .setGroupId("workers")
                .setMemberId("ann")
                .setMemberEpoch(epoch)
                .setSubscribedTopicNames(List.of(TOPIC));
        await().atMost(Clients.TIMEOUT)
                .pollDelay(Duration.ZERO)
                .until(() -> Stream.of(1, 2).anyMatch(id -> {
                    try (var client =
                            new WireClient(cluster.broker(id).listeners().get(0).port())) {
                        return client.send(Apis.SHARE_GROUP_HEARTBEAT, request).errorCode() == 0;
                    }
                }));
    }
}
