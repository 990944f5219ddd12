package dev.klamm.api.access;

import static dev.klamm.testing.AclCluster.ANONYMOUS;
import static dev.klamm.testing.AclCluster.done;
import static org.apache.kafka.common.acl.AclOperation.ALTER_CONFIGS;
import static org.apache.kafka.common.acl.AclOperation.CLUSTER_ACTION;
import static org.apache.kafka.common.acl.AclOperation.CREATE;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE_CONFIGS;
import static org.apache.kafka.common.acl.AclOperation.READ;
import static org.apache.kafka.common.acl.AclOperation.WRITE;
import static org.apache.kafka.common.protocol.Errors.TOPIC_AUTHORIZATION_FAILED;
import static org.apache.kafka.common.resource.ResourceType.CLUSTER;
import static org.apache.kafka.common.resource.ResourceType.GROUP;
import static org.apache.kafka.common.resource.ResourceType.TOPIC;
import static org.apache.kafka.common.resource.ResourceType.TRANSACTIONAL_ID;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.klamm.protocol.Apis;
import dev.klamm.protocol.ResponseErrors;
import dev.klamm.security.acl.AccessRights;
import dev.klamm.testing.AuditLines;
import dev.klamm.testing.Clients;
import dev.klamm.testing.WireClient;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.DescribeClusterOptions;
import org.apache.kafka.clients.admin.DescribeConsumerGroupsOptions;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.GroupListing;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.SubscriptionPattern;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.GroupAuthorizationException;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.errors.TransactionalIdAuthorizationException;
import org.apache.kafka.common.message.DeleteTopicsRequestData;
import org.apache.kafka.common.message.DeleteTopicsRequestData.DeleteTopicState;
import org.apache.kafka.common.message.DescribeTopicPartitionsRequestData;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.MetadataRequestData.MetadataRequestTopic;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SomeRightsTest extends UserWithSomeRights {
    @Test
    void aTransactionNeedsItsIdItsTopicsAndItsGroup() throws Exception {
        Map<String, Object> settings = guarded.login("alice");
        settings.put("transactional.id", "own-payments");
        try (var refused = clients().producer(settings)) {
            assertThatThrownBy(refused::initTransactions).isInstanceOf(TransactionalIdAuthorizationException.class);
        }
        guarded.allow("alice", TRANSACTIONAL_ID, "own-", WRITE);
        try (var producer = clients().producer(settings)) {
            producer.initTransactions();
            producer.beginTransaction();
            producer.send(new ProducerRecord<>("own-c", "paid")).get();
            producer.sendOffsetsToTransaction(
                    Map.of(partition("own-a"), new OffsetAndMetadata(3)), groupNamed("own-ledger"));
            producer.commitTransaction();

            producer.beginTransaction();
            assertThatThrownBy(() -> producer.sendOffsetsToTransaction(
                            Map.of(partition("own-a"), new OffsetAndMetadata(4)), groupNamed("ledger")))
                    .isInstanceOf(GroupAuthorizationException.class);
        }
        assertThat(offsetsOf(guarded.root(), "own-ledger")).containsExactly(partition("own-a"));
    }

    @ParameterizedTest
    @ValueSource(ints = {3, 12, 13})
    void pipelinedWritesAreSplitAndKeepTheirOrder(int version) {
        try (var client = new WireClient(guarded.openPort(1))) {
            var sent = IntStream.range(0, 20)
                    .mapToObj(i -> client.write(Apis.PRODUCE, version, produce(-1, "secret", "own-e")))
                    .toList();
            List<Long> offsets = new ArrayList<>();
            for (var request : sent) {
                var results = client.read(request).responses().stream()
                        .map(topic -> topic.partitionResponses().get(0))
                        .toList();
                assertThat(results)
                        .map(result -> Errors.forCode(result.errorCode()))
                        .containsExactly(Errors.NONE, TOPIC_AUTHORIZATION_FAILED);
                offsets.add(results.get(0).baseOffset());
            }
            assertThat(offsets).isSorted().doesNotHaveDuplicates();

            client.write(Apis.PRODUCE, version, produce(0, "secret"));
            assertThat(client.isClosedByBroker()).isTrue();
        }
        assertThat(done(guarded.root()
                                .listOffsets(Map.of(partition("secret"), OffsetSpec.latest()))
                                .partitionResult(partition("secret")))
                        .offset())
                .isZero();
    }

    @Test
    void aFetchSessionEndsWithTheRightToOneOfItsTopics() {
        try (var client = new WireClient(guarded.openPort(1))) {
            int session = client.send(Apis.FETCH, 12, fetch("own-a", "own-b").setSessionEpoch(0))
                    .sessionId();
            guarded.allow("bob", TOPIC, "own-b", READ);
            assertThat(client.send(Apis.FETCH, 12, fetch().setSessionId(session).setSessionEpoch(1))
                            .errorCode())
                    .isZero();

            guarded.deny(ANONYMOUS, TOPIC, "own-b", READ);
            for (int attempt = 0; attempt < 2; attempt++) {
                assertThat(client.send(
                                        Apis.FETCH,
                                        12,
                                        fetch().setSessionId(session).setSessionEpoch(2))
                                .errorCode())
                        .isEqualTo(Errors.FETCH_SESSION_ID_NOT_FOUND.code());
            }
            FetchResponseData full =
                    client.send(Apis.FETCH, 12, fetch("own-a", "own-b").setSessionEpoch(0));
            assertThat(full.sessionId()).isZero();
            assertThat(full.responses())
                    .map(topic -> topic.topic() + " "
                            + Errors.forCode(topic.partitions().get(0).errorCode()))
                    .containsExactly("own-a NONE", "own-b TOPIC_AUTHORIZATION_FAILED");
        }
    }

    @Test
    void aFollowersSessionCannotGoOnAsAConsumers() {
        try (var client = new WireClient(guarded.openPort(1))) {
            assertThat(ResponseErrors.firstIn(
                            client.send(Apis.FETCH, 12, fetch("own-a").setReplicaId(2))))
                    .isEqualTo(TOPIC_AUTHORIZATION_FAILED.code());
            guarded.allow(ANONYMOUS, CLUSTER, AccessRights.CLUSTER_NAME, CLUSTER_ACTION);
            int session = client.send(
                            Apis.FETCH, 12, fetch("secret").setReplicaId(2).setSessionEpoch(0))
                    .sessionId();

            assertThat(session).isNotZero();
            assertThat(client.send(Apis.FETCH, 12, fetch().setSessionId(session).setSessionEpoch(1))
                            .errorCode())
                    .isEqualTo(Errors.FETCH_SESSION_ID_NOT_FOUND.code());
        }
    }

    @Test
    void onlyClusterActionExemptsAClientFromRequestLimits() {
        FetchRequestData large = fetch(
                        IntStream.range(0, 11).mapToObj(i -> "own-" + i).toArray(String[]::new))
                .setReplicaId(2);
        try (var client = bobOnTheBrokersListener()) {
            client.write(Apis.FETCH, 12, large);
            assertThat(client.isClosedByBroker()).isTrue();
        }
        guarded.allow("bob", CLUSTER, AccessRights.CLUSTER_NAME, CLUSTER_ACTION);
        try (var client = bobOnTheBrokersListener()) {
            assertThat(client.send(Apis.FETCH, 12, large).responses()).hasSize(11);
        }
    }

    @Test
    void metadataTellsNothingOfHiddenTopics() {
        try (var client = new WireClient(guarded.openPort(1))) {
            assertThat(client.send(Apis.METADATA, new MetadataRequestData().setTopics(null))
                            .toString())
                    .contains("own-a")
                    .doesNotContain("secret");
            assertThat(client.send(Apis.METADATA, 0, metadata("secret")).topics())
                    .hasSize(1);
            assertThat(client.send(Apis.METADATA, metadata("secret")).toString())
                    .isEqualTo(client.send(Apis.METADATA, metadata("absent"))
                            .toString()
                            .replace("absent", "secret"));

            var byId = new MetadataRequestData()
                    .setTopics(List.of(new MetadataRequestTopic().setName(null).setTopicId(secretId)));
            assertThat(client.send(Apis.METADATA, byId).toString()).doesNotContain("secret");
            var deletion =
                    new DeleteTopicsRequestData().setTopics(List.of(new DeleteTopicState().setTopicId(secretId)));
            assertThat(client.send(Apis.DELETE_TOPICS, deletion).toString())
                    .contains("errorCode=29")
                    .doesNotContain("secret");
        }
    }

    @Test
    void pagesOfTopicsSkipHiddenOnes() {
        guarded.deny(ANONYMOUS, TOPIC, "own-b", DESCRIBE);
        try (var client = new WireClient(guarded.openPort(1))) {
            var request = new DescribeTopicPartitionsRequestData().setResponsePartitionLimit(1);
            assertThat(client.send(Apis.DESCRIBE_TOPIC_PARTITIONS, request)
                            .nextCursor()
                            .topicName())
                    .isEqualTo("own-c");
            request.setCursor(new DescribeTopicPartitionsRequestData.Cursor().setTopicName("own-b"));
            assertThat(client.send(Apis.DESCRIBE_TOPIC_PARTITIONS, request).topics())
                    .map(topic -> topic.name())
                    .containsExactly("own-c");
        }
    }

    @Test
    void aTopicIsCreatedOnDemandOnlyForThoseWhoMayCreateIt() {
        guarded.allow(ANONYMOUS, TOPIC, "own-new", CREATE);
        try (var client = new WireClient(guarded.openPort(1))) {
            var topics = client.send(Apis.METADATA, metadata("own-a", "own-new", "own-unwanted"))
                    .topics();

            assertThat(topics.find("own-a").partitions()).hasSize(1);
            assertThat(topics.find("own-unwanted").errorCode()).isEqualTo(TOPIC_AUTHORIZATION_FAILED.code());
        }
        await().atMost(Clients.TIMEOUT)
                .untilAsserted(() -> assertThat(done(guarded.root().listTopics().names()))
                        .contains("own-new")
                        .doesNotContain("own-unwanted"));
    }

    @Test
    void creatingATopicShowsNeitherItsSettingsNorAHiddenCollidingName() {
        guarded.allow("alice", CLUSTER, AccessRights.CLUSTER_NAME, CREATE);
        try (Admin alice = guarded.admin("alice")) {
            var created = alice.createTopics(
                    List.of(new NewTopic("fresh", 1, (short) 1), new NewTopic("secret.x", 1, (short) 1)));

            done(created.values().get("fresh"));
            assertThatThrownBy(() -> done(created.config("fresh"))).isInstanceOf(TopicAuthorizationException.class);
            assertThatThrownBy(() -> done(created.values().get("secret.x")))
                    .isInstanceOf(InvalidTopicException.class)
                    .hasMessageNotContaining("secret_x");
        }
    }

    @Test
    void listsAndAuthorizedOperationsAreTrue() {
        for (String group : List.of("own-readers", "secret-readers")) {
            done(guarded.root()
                    .alterConsumerGroupOffsets(
                            group,
                            Map.of(
                                    partition("own-a"),
                                    new OffsetAndMetadata(0),
                                    partition("secret"),
                                    new OffsetAndMetadata(0)))
                    .all());
        }
        guarded.allow("alice", CLUSTER, AccessRights.CLUSTER_NAME, DESCRIBE_CONFIGS);
        try (Admin alice = guarded.admin("alice")) {
            assertThat(done(alice.listGroups().all()))
                    .map(GroupListing::groupId)
                    .contains("own-readers")
                    .allMatch(id -> id.startsWith("own-"));
            assertThat(offsetsOf(alice, "own-readers")).containsExactly(partition("own-a"));
            assertThat(done(alice.listConfigResources().all()).toString())
                    .contains("own-a")
                    .doesNotContain("secret");
            assertThat(done(alice.describeTopics(
                                            List.of("own-a"),
                                            new DescribeTopicsOptions().includeAuthorizedOperations(true))
                                    .allTopicNames())
                            .get("own-a")
                            .authorizedOperations())
                    .containsOnly(READ, WRITE, DESCRIBE);
            assertThat(done(alice.describeConsumerGroups(
                                            List.of("own-readers"),
                                            new DescribeConsumerGroupsOptions().includeAuthorizedOperations(true))
                                    .all())
                            .get("own-readers")
                            .authorizedOperations())
                    .containsOnly(READ, DESCRIBE);

            guarded.allow("alice", CLUSTER, AccessRights.CLUSTER_NAME, DESCRIBE);
            assertThat(done(alice.describeCluster(new DescribeClusterOptions().includeAuthorizedOperations(true))
                            .authorizedOperations()))
                    .containsOnly(DESCRIBE, DESCRIBE_CONFIGS);
            assertThat(done(alice.describeLogDirs(List.of(1)).allDescriptions()).toString())
                    .contains("own-a")
                    .doesNotContain("secret");
        }
    }

    @Test
    void aPatternMatchesOnlyVisibleTopicsAndFollowsTheAcls() {
        Map<String, Object> settings = guarded.login("alice");
        settings.putAll(Map.of("group.id", "own-pattern", "group.protocol", "consumer"));
        try (var consumer = clients().consumer(settings)) {
            consumer.subscribe(new SubscriptionPattern("own-a|secret"));
            awaitAssignment(consumer, "own-a");
            guarded.allow("alice", TOPIC, "secret", READ);
            awaitAssignment(consumer, "own-a", "secret");

            guarded.allow("bob", GROUP, "own-pattern", DESCRIBE);
            try (Admin bob = guarded.admin("bob")) {
                assertThatThrownBy(() -> done(bob.describeConsumerGroups(List.of("own-pattern"))
                                .all()))
                        .isInstanceOf(TopicAuthorizationException.class)
                        .hasMessageNotContaining("secret");
            }
        }
    }

    @Test
    void aClassicGroupIsDescribedWithoutItsHiddenTopics() {
        Map<String, Object> settings = guarded.login("root");
        settings.put("group.id", "own-classic");
        try (var consumer = clients().consumer(settings);
                Admin alice = guarded.admin("alice")) {
            consumer.subscribe(List.of("own-a", "secret"));
            awaitAssignment(consumer, "own-a", "secret");

            assertThat(done(alice.describeConsumerGroups(List.of("own-classic")).all())
                            .get("own-classic")
                            .members())
                    .flatMap(member -> member.assignment().topicPartitions())
                    .containsExactly(partition("own-a"));
        }
    }

    @Test
    void denialsAndChangesAreAuditedWithoutValues() {
        guarded.allow("bob", TOPIC, "own-a", ALTER_CONFIGS);
        var change = List.of(new AlterConfigOp(new ConfigEntry("retention.ms", "987654321"), AlterConfigOp.OpType.SET));
        try (var audit = new AuditLines();
                Admin bob = guarded.admin("bob")) {
            done(bob.incrementalAlterConfigs(Map.of(new ConfigResource(ConfigResource.Type.TOPIC, "own-a"), change))
                    .all());
            assertThatThrownBy(() -> done(bob.deleteTopics(List.of("a\"\nb")).all()))
                    .isInstanceOf(TopicAuthorizationException.class);

            assertThat(audit.all())
                    .containsExactly(
                            "change principal=\"User:bob\" host=127.0.0.1 via=\"IncrementalAlterConfigs\" subject=\"Topic:own-a retention.ms\" outcome=done",
                            "denied principal=\"User:bob\" host=127.0.0.1 via=\"DeleteTopics\" operation=Delete resource=\"Topic:a\\\"\\u000ab\"");
        }
    }
}
