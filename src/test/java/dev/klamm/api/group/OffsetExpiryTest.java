package dev.klamm.api.group;

import static dev.klamm.api.group.GroupMember.eventually;
import static dev.klamm.api.group.GroupRequests.TOPIC;
import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.protocol.Apis;
import dev.klamm.testing.LocalCluster;
import dev.klamm.testing.WireClient;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.GroupListing;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.OffsetCommitRequestData;
import org.apache.kafka.common.message.OffsetCommitRequestData.OffsetCommitRequestPartition;
import org.apache.kafka.common.message.OffsetCommitRequestData.OffsetCommitRequestTopic;
import org.junit.jupiter.api.Test;

/** Offset expiry by a running broker's timer. Only old OffsetCommit versions can ask for a retention below a minute. */
class OffsetExpiryTest {
    @Test
    void anExpiredGroupGoesAndAnotherStays() throws Exception {
        var settings = Map.of("offsets.retention.check.interval.ms", "20", "offsets.topic.num.partitions", "1");
        try (LocalCluster cluster = LocalCluster.start(1, settings)) {
            cluster.clients().createTopic(TOPIC, 1, 1);
            try (Admin admin = cluster.clients().admin();
                    var client = new WireClient(
                            Integer.parseInt(cluster.bootstrapServers().replaceFirst(".*:", "")))) {
                admin.alterConsumerGroupOffsets(
                                "lasting", Map.of(new TopicPartition(TOPIC, 0), new OffsetAndMetadata(1)))
                        .all()
                        .get();
                var topic = new OffsetCommitRequestTopic()
                        .setName(TOPIC)
                        .setPartitions(List.of(new OffsetCommitRequestPartition()));
                var commit = new OffsetCommitRequestData()
                        .setGroupId("brief")
                        .setRetentionTimeMs(1)
                        .setTopics(List.of(topic));
                assertThat(client.send(Apis.OFFSET_COMMIT, 2, commit)
                                .topics()
                                .get(0)
                                .partitions()
                                .get(0)
                                .errorCode())
                        .isZero();

                eventually(() -> assertThat(admin.listGroups().all().get())
                        .extracting(GroupListing::groupId)
                        .containsExactly("lasting"));
            }
        }
    }
}
