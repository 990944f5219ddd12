package dev.klamm.broker;

import static dev.klamm.broker.MirrorSyncFixture.MIRROR;
import static dev.klamm.broker.MirrorSyncFixture.offsetsOf;
import static dev.klamm.testing.AclCluster.ANONYMOUS;
import static dev.klamm.testing.AclCluster.acl;
import static dev.klamm.testing.AclCluster.done;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE_CONFIGS;
import static org.apache.kafka.common.acl.AclOperation.READ;
import static org.apache.kafka.common.acl.AclOperation.WRITE;
import static org.apache.kafka.common.acl.AclPermissionType.ALLOW;
import static org.apache.kafka.common.acl.AclPermissionType.DENY;
import static org.apache.kafka.common.resource.ResourceType.CLUSTER;
import static org.apache.kafka.common.resource.ResourceType.GROUP;
import static org.apache.kafka.common.resource.ResourceType.TOPIC;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.klamm.config.TopicMirror;
import dev.klamm.config.TopicMirror.State;
import dev.klamm.mirroring.source.SourceCluster;
import dev.klamm.mirroring.sync.MirrorSync;
import dev.klamm.mirroring.sync.MirrorSync.Outcome;
import dev.klamm.mirroring.sync.MirrorSync.Round;
import dev.klamm.protocol.Apis;
import dev.klamm.protocol.CopyOffsets;
import dev.klamm.testing.AclCluster;
import dev.klamm.testing.Clients;
import dev.klamm.zookeeper.znode.MirrorZnode.Scope;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.quota.ClientQuotaAlteration;
import org.apache.kafka.common.quota.ClientQuotaEntity;
import org.apache.kafka.common.quota.ClientQuotaFilter;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Group offsets, ACLs and quotas between two clusters. The source is asked by a user who may only describe. */
class MirrorSyncsTest {
    private static AclCluster from;
    private static MirrorSyncFixture to;
    private static int topicCount;

    private final MirrorSync offsets = to.syncs(true).groupOffsets();
    private final String topic = "topic" + ++topicCount;
    private final String group = topic + "-readers";
    private final TopicPartition partition = new TopicPartition(topic, 0);
    private SourceCluster source = to.source("127.0.0.1:" + from.openPort(1), Map.of());
    private TopicMirror tie;

    @BeforeAll
    static void start() {
        from = new AclCluster(1, Map.of());
        to = new MirrorSyncFixture();
    }

    @AfterAll
    static void stop() {
        to.close();
        from.close();
    }

    @BeforeEach
    void mirrorATopic() {
        from.removeAcls();
        from.allow(ANONYMOUS, TOPIC, "*", DESCRIBE);
        from.allow(ANONYMOUS, GROUP, "*", DESCRIBE);
        from.createTopics(topic);
        to.cluster.createTopics(topic);
        tie(State.COPYING, List.of());
    }

    @Test
    void offsetsFollowTheCopyAndOnlyChangesAreSent() {
        commit(from.root(), group, 50);
        commit(from.root(), "unmatched", 50);
        awaitCopied(30, 1);
        assertThat(offsetsHere()).isEqualTo(Map.of(partition, 30L));
        assertThat(offsetsOf(to.cluster.root(), "unmatched")).isEmpty();

        assertThat(run(80, false)).isEqualTo(new Outcome(1, false, List.of(), List.of()));
        assertThat(done(to.cluster.root().listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata()))
                .isEqualTo(Map.of(partition, new OffsetAndMetadata(50, "note")));
        to.delivered.clear();
        run(90, false);
        assertThat(to.delivered).isEmpty();

        commit(from.root(), group, 10);
        assertThat(run(90, false).changed()).isTrue();
        assertThat(offsetsHere()).isEqualTo(Map.of(partition, 10L));

        done(to.cluster.root().deleteConsumerGroups(List.of(group)).all());
        to.skipMs(30_000);
        run(90, false);
        assertThat(offsetsHere()).isEqualTo(Map.of(partition, 10L));
    }

    @Test
    void anOldSourceIsAskedForOneGroupAtATime() {
        source = to.source(
                "127.0.0.1:" + from.openPort(1),
                Map.of(Apis.OFFSET_FETCH, 3, Apis.FIND_COORDINATOR, 1, Apis.LIST_GROUPS, 1));
        IntStream.range(0, 3).forEach(i -> commit(from.root(), group + i, i));
        awaitCopied(10, 3);
        assertThat(run(10, true)).isEqualTo(new Outcome(3, false, List.of(), List.of()));
        assertThat(offsetsOf(to.cluster.root(), group + 2)).isEqualTo(Map.of(partition, 2L));
    }

    @Test
    void aShareGroupIsNamedAsNotCopied() {
        done(from.root().alterShareGroupOffsets(group, Map.of(partition, 0L)).all());

        await().atMost(Clients.TIMEOUT)
                .pollDelay(Duration.ZERO)
                .untilAsserted(() -> assertThat(run(10, false).notices())
                        .singleElement()
                        .asString()
                        .contains("Share groups are not copied", "--share", group));
        assertThat(offsetsHere()).isEmpty();
        done(from.root().deleteShareGroups(List.of(group)).all());
    }

    @Test
    void theLastRoundWaitsForTransactionsAndNamesGroupsWithMembers() {
        commit(from.root(), group, 5);
        awaitCopied(10, 1);
        var clients = new Clients(from.cluster().bootstrapServers(), from.login("root"));
        try (var producer = clients.producer(Map.of("transactional.id", topic));
                var consumer = clients.consumer(Map.of("group.id", group, "enable.auto.commit", false))) {
            consumer.subscribe(List.of(topic));
            await().atMost(Clients.TIMEOUT).pollInSameThread().until(() -> {
                consumer.poll(Duration.ofMillis(50));
                return !consumer.assignment().isEmpty();
            });
            ConsumerGroupMetadata member = consumer.groupMetadata();
            producer.initTransactions();
            producer.beginTransaction();
            producer.sendOffsetsToTransaction(Map.of(partition, new OffsetAndMetadata(8)), member);
            assertThat(run(10, false).problems()).isEmpty();
            assertThat(run(10, true).problems()).singleElement().asString().contains("open transaction", group);

            producer.commitTransaction();
            Outcome last = await().atMost(Clients.TIMEOUT)
                    .until(() -> run(10, true), outcome -> outcome.problems().isEmpty());
            assertThat(last.notices()).singleElement().asString().contains("members at the source", group);
            assertThat(offsetsHere()).isEqualTo(Map.of(partition, 8L));
        }
    }

    @Test
    void aGroupThatMayNotBeReadDoesNotHoldUpTheOthers() {
        commit(from.root(), group, 5);
        commit(from.root(), group + "-hidden", 5);
        from.allow(ANONYMOUS, CLUSTER, "kafka-cluster", DESCRIBE);
        from.deny(ANONYMOUS, GROUP, group + "-hidden", DESCRIBE);
        assertThat(awaitCopied(10, 1).problems()).singleElement().asString().contains("Describe", group + "-hidden");
    }

    @Test
    void aStaleManagerChangesNothing() {
        commit(from.root(), group, 5);
        awaitCopied(10, 1);
        var ofEarlierController = new CopyOffsets.Request(
                to.broker().metadata().controllerEpoch() - 1,
                List.of(new CopyOffsets.Topic(topic, tie.sinceMs(), List.of())),
                List.of(new CopyOffsets.Group(group, List.of(new CopyOffsets.Offset(0, 0, 1, "")))),
                List.of());
        assertThat(to.broker()
                        .components()
                        .groups()
                        .copy(ofEarlierController)
                        .await()
                        .results())
                .extracting(CopyOffsets.Result::errorCode)
                .containsExactly(Errors.STALE_CONTROLLER_EPOCH.code());

        to.tie(topic, tie.withState(State.PROMOTED));
        commit(from.root(), group, 9);
        assertThat(run(10, true).problems()).singleElement().asString().contains("cannot be stored", group);
        assertThat(offsetsHere()).isEqualTo(Map.of(partition, 5L));
    }

    @Test
    void aRequestNeedsClusterActionAndMustNameItsTopics() {
        var withoutTopics = new CopyOffsets.Request(
                Integer.MAX_VALUE,
                List.of(),
                List.of(new CopyOffsets.Group(group, List.of(new CopyOffsets.Offset(0, 0, 1, "")))),
                List.of());
        assertThat(to.sendAsAnonymous(withoutTopics).errorCode()).isEqualTo(Errors.CLUSTER_AUTHORIZATION_FAILED.code());
        assertThat(to.broker().components().groups().copy(withoutTopics).await().errorCode())
                .isEqualTo(Errors.INVALID_REQUEST.code());
    }

    @Test
    void onTheWayBackNoGroupSkipsRecordsEvenIfTheSourceLacksIt() {
        commit(to.cluster.root(), "only-here", 150);
        commit(to.cluster.root(), group, 150);
        commit(from.root(), group, 120);
        long committedByMs = System.currentTimeMillis();
        await().atMost(Clients.TIMEOUT).until(() -> System.currentTimeMillis() > committedByMs);
        tie(State.REWINDING, List.of(new TopicMirror.End(100, 0)));
        await("the coordinators to load")
                .atMost(Clients.TIMEOUT)
                .until(
                        () -> to.onLoop(
                                () -> offsets.rewind(new TreeMap<>(Map.of(topic, tie)), Map.of(partition, 100L))),
                        Errors.NONE::equals);
        tie(State.COPYING, tie.ends());

        awaitCopied(200, 1);
        assertThat(offsetsOf(to.cluster.root(), "only-here")).isEqualTo(Map.of(partition, 100L));
        assertThat(run(200, true).problems()).isEmpty();
        assertThat(offsetsHere()).isEqualTo(Map.of(partition, 120L));
    }

    @Test
    void aclsFollowTheSourceAndThoseOfOperatorsStay() {
        AclBinding shared = acl(ALLOW, "alice", READ, TOPIC, "shared");
        AclBinding own = acl(ALLOW, "bob", READ, TOPIC, "own");
        AclBinding allowing = acl(ALLOW, "alice", WRITE, TOPIC, "app-");
        AclBinding denying = acl(DENY, "alice", WRITE, TOPIC, "app-secret");
        done(to.cluster.root().createAcls(List.of(shared, own)).all());
        done(from.root().createAcls(List.of(shared, allowing, denying)).all());
        MirrorSync acls = to.syncs(true).acls(MIRROR);
        assertThat(run(acls).problems()).singleElement().asString().contains("Describe on that cluster");
        assertThat(run(to.syncs(false).acls(MIRROR)).problems())
                .singleElement()
                .asString()
                .contains("authorizer.class.name");

        from.allow(ANONYMOUS, CLUSTER, "kafka-cluster", DESCRIBE);
        Outcome outcome = run(acls);
        assertThat(outcome.problems()).isEmpty();
        assertThat(outcome.count()).isEqualTo(5);
        assertThat(outcome.notices()).singleElement().asString().contains("on the cluster are not copied");
        assertThat(aclsHere()).hasSize(6).contains(shared, own, allowing, denying);
        assertThat(run(acls).changed()).isFalse();

        from.removeAcls();
        assertThat(run(acls).problems()).hasSize(1);
        assertThat(aclsHere()).hasSize(6);

        from.allow(ANONYMOUS, CLUSTER, "kafka-cluster", DESCRIBE);
        MirrorSync successor = to.syncs(true).acls(MIRROR);
        run(successor);
        assertThat(aclsHere()).containsExactlyInAnyOrder(shared, own);

        done(to.cluster.root().createAcls(List.of(allowing)).all());
        to.skipMs(30_000);
        run(successor);
        assertThat(aclsHere()).containsExactlyInAnyOrder(shared, own, allowing);
    }

    @Test
    void quotasFollowTheSourceAndThoseOfOperatorsStay() {
        var alice = new ClientQuotaEntity(Map.of("user", "alice", "client-id", "a/b"));
        var bob = new ClientQuotaEntity(Map.of("user", "bob"));
        var address = new ClientQuotaEntity(Map.of("ip", "192.0.2.7"));
        var anyClient = new ClientQuotaEntity(Collections.singletonMap("client-id", null));
        from.allow(ANONYMOUS, CLUSTER, "kafka-cluster", DESCRIBE_CONFIGS);
        setQuota(from.root(), alice, "producer_byte_rate", 1e6);
        setQuota(from.root(), bob, "producer_byte_rate", 1e6);
        setQuota(from.root(), address, "connection_creation_rate", 0.0);
        setQuota(from.root(), anyClient, "request_percentage", 912.5);
        setQuota(to.cluster.root(), bob, "producer_byte_rate", 7e6);
        Outcome outcome = run(to.syncs(true).quotas(MIRROR));
        assertThat(outcome.count()).isEqualTo(3);
        assertThat(outcome.notices()).singleElement().asString().contains("set here is kept", "user=bob");
        Map<ClientQuotaEntity, Map<String, Double>> expected = new HashMap<>(quotasOf(from.root()));
        expected.put(bob, Map.of("producer_byte_rate", 7e6));
        assertThat(quotasOf(to.cluster.root())).isEqualTo(expected);

        setQuota(from.root(), alice, "producer_byte_rate", 2e6);
        setQuota(from.root(), bob, "producer_byte_rate", null);
        setQuota(from.root(), address, "connection_creation_rate", null);
        setQuota(from.root(), anyClient, "request_percentage", null);
        setQuota(to.cluster.root(), address, "connection_creation_rate", 9.0);
        assertThat(run(to.syncs(true).quotas(MIRROR))).isEqualTo(new Outcome(1, true, List.of(), List.of()));
        assertThat(quotasOf(to.cluster.root()))
                .isEqualTo(Map.of(
                        alice, Map.of("producer_byte_rate", 2e6),
                        bob, Map.of("producer_byte_rate", 7e6),
                        address, Map.of("connection_creation_rate", 9.0)));
    }

    private void tie(State state, List<TopicMirror.End> ends) {
        Uuid sourceId = from.cluster().broker(1).metadata().topic(topic).id();
        tie = new TopicMirror(MIRROR, state, sourceId, System.currentTimeMillis(), ends, "");
        to.tie(topic, tie);
    }

    private Round round(long copiedOffset, boolean last) {
        var scope = new Scope(".*", topic + "-.*", true, true);
        return new Round(source, scope, Map.of(topic, tie), Map.of(partition, copiedOffset), last);
    }

    private Outcome run(long copiedOffset, boolean last) {
        return to.run(offsets, round(copiedOffset, last));
    }

    private Outcome run(MirrorSync sync) {
        return to.run(sync, round(0, false));
    }

    /** A first round may find a coordinator that is still loading. */
    private Outcome awaitCopied(long copiedOffset, int groups) {
        return await().atMost(Clients.TIMEOUT)
                .pollDelay(Duration.ZERO)
                .until(() -> run(copiedOffset, false), outcome -> outcome.count() == groups);
    }

    private Map<TopicPartition, Long> offsetsHere() {
        return offsetsOf(to.cluster.root(), group);
    }

    private void commit(Admin admin, String groupId, long offset) {
        done(admin.alterConsumerGroupOffsets(groupId, Map.of(partition, new OffsetAndMetadata(offset, "note")))
                .all());
    }

    private static List<AclBinding> aclsHere() {
        return List.copyOf(
                done(to.cluster.root().describeAcls(AclBindingFilter.ANY).values()));
    }

    private static void setQuota(Admin admin, ClientQuotaEntity entity, String key, Double value) {
        var change = new ClientQuotaAlteration(entity, List.of(new ClientQuotaAlteration.Op(key, value)));
        done(admin.alterClientQuotas(List.of(change)).all());
    }

    private static Map<ClientQuotaEntity, Map<String, Double>> quotasOf(Admin admin) {
        return done(admin.describeClientQuotas(ClientQuotaFilter.all()).entities());
    }
}
