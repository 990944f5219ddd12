package dev.klamm.api.share;

import static dev.klamm.testing.AclCluster.done;
import static org.apache.kafka.common.acl.AclOperation.DELETE;
import static org.apache.kafka.common.acl.AclOperation.READ;
import static org.apache.kafka.common.resource.ResourceType.GROUP;
import static org.apache.kafka.common.resource.ResourceType.TOPIC;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.klamm.metadata.Features;
import dev.klamm.protocol.Apis;
import dev.klamm.protocol.ShareProgress;
import dev.klamm.testing.AclCluster;
import dev.klamm.testing.AuditLines;
import dev.klamm.testing.Clients;
import dev.klamm.testing.WireClient;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.GroupListing;
import org.apache.kafka.clients.admin.ListGroupsOptions;
import org.apache.kafka.clients.admin.ListShareGroupOffsetsSpec;
import org.apache.kafka.clients.admin.ShareGroupDescription;
import org.apache.kafka.clients.admin.SharePartitionOffsetInfo;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.GroupState;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.GroupNotEmptyException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.message.AlterShareGroupOffsetsRequestData;
import org.apache.kafka.common.message.ShareGroupHeartbeatRequestData;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Java's Admin client against a broker with ACLs. Alice has rights on the names that start with {@code own-}. */
class ShareGroupAdminTest {
    private static final TopicPartition OWN = new TopicPartition("own-jobs", 0);
    private static final TopicPartition SECRET = new TopicPartition("secret", 0);

    private static AclCluster guarded;
    private static Admin root;
    private static Admin alice;

    @BeforeAll
    static void start() throws Exception {
        guarded = new AclCluster(
                1, Map.of("offsets.topic.num.partitions", "1", "share.coordinator.state.topic.num.partitions", "1"));
        root = guarded.root();
        alice = guarded.admin("alice");
        guarded.createTopics(OWN.topic(), SECRET.topic());
        guarded.allow("alice", TOPIC, "own-", READ);
        guarded.allow("alice", GROUP, "own-", READ, DELETE);
        guarded.allow(AclCluster.ANONYMOUS, TOPIC, SECRET.topic(), READ);
        guarded.allow(AclCluster.ANONYMOUS, GROUP, "own-", READ);
        try (var producer = guarded.cluster().clients().producer(guarded.login("root"))) {
            for (String value : List.of("a", "b", "c")) {
                producer.send(new ProducerRecord<>(OWN.topic(), value)).get();
            }
        }
    }

    @AfterAll
    static void stop() {
        alice.close(Duration.ZERO);
        guarded.close();
    }

    @Test
    void offsetsAreSetListedWithTheirLagAndDeleted() {
        done(alice.alterShareGroupOffsets("own-a", Map.of(OWN, 1L)).all());
        assertThat(offsets(alice, "own-a").get(OWN).startOffset()).isEqualTo(1);
        assertThat(offsets(alice, "own-a").get(OWN).lag()).contains(2L);
        assertThat(shareGroups()).contains("own-a");

        done(alice.alterShareGroupOffsets("own-a", Map.of(OWN, 100L)).all());
        assertThat(offsets(alice, "own-a").get(OWN).lag()).contains(0L);

        done(alice.deleteShareGroupOffsets("own-a", Set.of(OWN.topic())).all());
        assertThat(offsets(alice, "own-a")).isEmpty();

        done(alice.deleteShareGroups(List.of("own-a")).all());
        assertThat(shareGroups()).doesNotContain("own-a");
    }

    @Test
    void aTopicWithoutRightsIsNeitherShownNorChangedAndChangesAreAudited() {
        done(root.alterShareGroupOffsets("own-b", Map.of(OWN, 0L, SECRET, 0L)).all());
        assertThat(offsets(alice, "own-b")).containsOnlyKeys(OWN);

        try (var audit = new AuditLines()) {
            var altered = alice.alterShareGroupOffsets("own-b", Map.of(OWN, 2L, SECRET, 2L));
            done(altered.partitionResult(OWN));
            assertThatThrownBy(() -> done(altered.partitionResult(SECRET)))
                    .isInstanceOf(TopicAuthorizationException.class);
            var deleted = alice.deleteShareGroupOffsets("own-b", Set.of(OWN.topic(), SECRET.topic()));
            done(deleted.topicResult(OWN.topic()));
            assertThatThrownBy(() -> done(deleted.topicResult(SECRET.topic())))
                    .isInstanceOf(TopicAuthorizationException.class);

            assertThat(audit.all())
                    .anySatisfy(line ->
                            assertThat(line).contains("alice", "AlterShareGroupOffsets", "Group:own-b own-jobs-0"))
                    .anySatisfy(line ->
                            assertThat(line).contains("alice", "DeleteShareGroupOffsets", "Group:own-b own-jobs"))
                    .noneMatch(line -> line.contains("own-b secret"));
        }
        assertThat(offsets(root, "own-b")).containsOnlyKeys(SECRET);
        assertThat(offsets(root, "own-b").get(SECRET).startOffset()).isZero();
    }

    @Test
    void progressIsShownOnlyForTheGroupsAndTopicsThatTheCallerMayDescribe() {
        done(root.alterShareGroupOffsets("own-progress", Map.of(OWN, 0L, SECRET, 0L))
                .all());

        try (var anonymous = new WireClient(guarded.openPort(1))) {
            assertThat(anonymous
                            .send(Apis.DESCRIBE_SHARE_PROGRESS, new ShareProgress.Describe("own-progress"))
                            .partitions())
                    .extracting(ShareProgress.Partition::id)
                    .containsExactly(SECRET);
            assertThat(anonymous.send(Apis.DESCRIBE_SHARE_PROGRESS, new ShareProgress.Describe("other")))
                    .isEqualTo(ShareProgress.Response.refusal(Errors.GROUP_AUTHORIZATION_FAILED));
            assertThat(anonymous.send(
                            Apis.COMPLETE_SHARE_PROGRESS, new ShareProgress.Complete("own-progress", List.of())))
                    .isEqualTo(ShareProgress.Response.refusal(Errors.CLUSTER_AUTHORIZATION_FAILED));
        }
    }

    @Test
    void aGroupWithAMemberIsDescribedToThoseWhoMaySeeItsTopicsAndCannotBeChanged() {
        done(root.alterShareGroupOffsets("own-c", Map.of(SECRET, 0L)).all());
        var join = new ShareGroupHeartbeatRequestData()
                .setGroupId("own-c")
                .setMemberId("ann")
                .setSubscribedTopicNames(List.of(SECRET.topic()));
        try (var member = new WireClient(guarded.openPort(1))) {
            await().atMost(Clients.TIMEOUT)
                    .pollDelay(Duration.ZERO)
                    .until(() -> member.send(Apis.SHARE_GROUP_HEARTBEAT, join).errorCode() == 0);
        }

        ShareGroupDescription group =
                done(root.describeShareGroups(List.of("own-c")).all()).get("own-c");
        assertThat(group.groupState()).isEqualTo(GroupState.STABLE);
        assertThat(group.members())
                .flatMap(member -> member.assignment().topicPartitions())
                .containsExactly(SECRET);
        assertThatThrownBy(
                        () -> done(alice.describeShareGroups(List.of("own-c")).all()))
                .isInstanceOf(TopicAuthorizationException.class);
        assertThatThrownBy(() -> done(
                        root.alterShareGroupOffsets("own-c", Map.of(SECRET, 0L)).all()))
                .isInstanceOf(GroupNotEmptyException.class);
        assertThatThrownBy(() -> done(root.deleteShareGroups(List.of("own-c")).all()))
                .isInstanceOf(GroupNotEmptyException.class);
    }

    @Test
    void aClusterThatMayGoBackToKafkaCreatesNoShareGroup() {
        var joined = new ShareGroupHeartbeatHandler(null, new Features())
                .handle(new ShareGroupHeartbeatRequestData(), null)
                .result();
        var altered = new AlterShareGroupOffsetsHandler(null, new Features())
                .handle(new AlterShareGroupOffsetsRequestData(), null)
                .result();

        assertThat(List.of(joined.errorCode(), altered.errorCode())).containsOnly(Errors.UNSUPPORTED_VERSION.code());
        assertThat(joined.errorMessage()).contains("klamm finalize");
    }

    private static Map<TopicPartition, SharePartitionOffsetInfo> offsets(Admin admin, String group) {
        return done(admin.listShareGroupOffsets(Map.of(group, new ListShareGroupOffsetsSpec()))
                .partitionsToOffsetInfo(group));
    }

    private static List<String> shareGroups() {
        return done(root.listGroups(ListGroupsOptions.forShareGroups()).all()).stream()
                .map(GroupListing::groupId)
                .toList();
    }
}
