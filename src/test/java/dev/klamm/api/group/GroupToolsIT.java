package dev.klamm.api.group;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.testing.Clients;
import dev.klamm.testing.KafkaRelease;
import dev.klamm.testing.KafkaTools;
import dev.klamm.testing.LocalCluster;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.SubscriptionPattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Kafka 4.4's own tools on a group that has members of both protocols. */
@Tag("external")
class GroupToolsIT {
    private static final String NAME = "orders";

    private final KafkaTools tools = KafkaTools.of(KafkaRelease.V4_4);

    @Test
    void consumerGroupsDescribesItAndDumpLogDecodesEveryRecord() {
        try (LocalCluster cluster = LocalCluster.start(
                1, Map.of("offsets.topic.num.partitions", "1", "group.consumer.heartbeat.interval.ms", "50"))) {
            Clients clients = cluster.clients();
            clients.createTopic(NAME, 2, 1);
            clients.write(NAME, 0, List.of("a"));
            try (var classic = new GroupMember(clients, NAME, Map.of("client.id", "old"));
                    var modern = clients.consumer(
                            Map.of("group.id", NAME, "group.protocol", "consumer", "client.id", "new"))) {
                classic.awaitCommitted("a");
                modern.subscribe(new SubscriptionPattern("ord.*"));
                GroupMember.eventually(() -> {
                    modern.poll(Duration.ofMillis(20));
                    assertThat(modern.assignment()).hasSize(1);
                });

                String server = "--bootstrap-server=" + cluster.bootstrapServers();
                assertThat(tools.run("consumer-groups", server, "--describe", "--group", NAME, "--state"))
                        .containsPattern("uniform +Stable +2");
                assertThat(tools.run("consumer-groups", server, "--describe", "--group", NAME))
                        .containsPattern("orders +orders +0 +1 +1 +0 ")
                        .contains(" old", " new");

                Path segment = cluster.plan().logDir(1).resolve("__consumer_offsets-0/00000000000000000000.log");
                KafkaTools.Outcome dump = tools.attempt("dump-log", "--offsets-decoder", "--files", segment.toString());
                assertThat(dump.err()).isEmpty();
                assertThat(dump.out())
                        .doesNotContain("Error", "Unknown")
                        .contains(
                                "\"classicMemberMetadata\":{\"sessionTimeoutMs\":45000,\"supportedProtocols\":[{\"name\":\"range\"")
                        .contains(
                                "\"subscribedTopicRegex\":\"ord.*\"",
                                "\"regularExpression\":\"ord.*\"",
                                "\"topics\":[\"orders\"]")
                        .contains(
                                "\"epoch\":2,\"metadataHash\":",
                                "\"assignmentEpoch\":2",
                                "\"topicPartitions\":[{\"topicId\":")
                        .contains("\"memberEpoch\":2,\"previousMemberEpoch\":1", "\"assignmentEpochs\":[2]");
            }
        }
    }
}
