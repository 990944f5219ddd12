package dev.klamm.security.acl;

import static dev.klamm.testing.AclCluster.acl;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE_CONFIGS;
import static org.apache.kafka.common.acl.AclOperation.READ;
import static org.apache.kafka.common.acl.AclOperation.WRITE;
import static org.apache.kafka.common.acl.AclPermissionType.ALLOW;
import static org.apache.kafka.common.acl.AclPermissionType.DENY;
import static org.apache.kafka.common.resource.ResourceType.GROUP;
import static org.apache.kafka.common.resource.ResourceType.TOPIC;
import static org.apache.kafka.common.resource.ResourceType.TRANSACTIONAL_ID;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.klamm.metadata.Features;
import dev.klamm.testing.Clients;
import dev.klamm.testing.Ports;
import dev.klamm.testing.ZooKeeperProbe;
import dev.klamm.zookeeper.SessionFaults;
import dev.klamm.zookeeper.server.EmbeddedZooKeeper;
import dev.klamm.zookeeper.znode.Write;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.errors.InvalidRequestException;
import org.apache.kafka.common.errors.UnsupportedVersionException;
import org.apache.kafka.common.security.auth.KafkaPrincipal;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Two brokers' stores and an operator on one ZooKeeper. */
class AclStoreTest {
    private static final AclBinding ON_ORDERS = acl(ALLOW, "alice", DESCRIBE_CONFIGS, TOPIC, "orders");
    private static final AclBinding ON_PREFIX = acl(DENY, "bob", WRITE, TRANSACTIONAL_ID, "pay-");

    private final List<ZooKeeperProbe> sessions = new ArrayList<>();
    private final Features features = new Features();
    private EmbeddedZooKeeper server;
    private ZooKeeperProbe operator;

    @BeforeEach
    void start(@TempDir Path directory) {
        server = EmbeddedZooKeeper.startStandalone(directory, Ports.free());
        operator = newSession();
    }

    @AfterEach
    void stop() {
        sessions.forEach(ZooKeeperProbe::close);
        server.close();
    }

    @Test
    void aclsAreStoredAsKafkaStoresThemAndReachOtherBrokers() {
        AclStore first = startStore(newSession());
        AclStore second = startStore(newSession());

        first.create(List.of(ON_ORDERS, ON_PREFIX)).await();

        assertThat(aclsIn(first)).containsOnly(ON_ORDERS, ON_PREFIX);
        assertThat(aclsIn(startStore(newSession()))).containsOnly(ON_ORDERS, ON_PREFIX);
        awaitAcls(second, ON_ORDERS, ON_PREFIX);
        assertThat(textAt("/kafka-acl/Topic/orders"))
                .isEqualTo(
                        "{'version':1,'acls':[{'principal':'User:alice','permissionType':'Allow','operation':'DescribeConfigs','host':'*'}]}");
        assertThat(textAt("/kafka-acl-changes/acl_changes_0000000000")).isEqualTo("TOPIC:orders");
        assertThat(textAt("/kafka-acl-extended/prefixed/TransactionalId/pay-")).contains("'Deny'");
        assertThat(textAt("/kafka-acl-extended-changes/acl_changes_0000000000"))
                .isEqualTo("{'version':1,'resourceType':'TRANSACTIONAL_ID','name':'pay-','patternType':'PREFIXED'}");

        assertThat(second.delete(List.of(ON_ORDERS.toFilter())).await())
                .containsExactly(new AclStore.Outcome(ON_ORDERS, null));
        assertThat(operator.children("/kafka-acl/Topic")).isEmpty();
        awaitAcls(first, ON_PREFIX);
    }

    @Test
    void brokersThatChangeOnePatternAtOnceLoseNothing() {
        List<AclStore> stores = List.of(startStore(newSession()), startStore(newSession()));
        List<AclBinding> acls = IntStream.range(0, 20)
                .mapToObj(i -> acl(ALLOW, "user" + i, READ, TOPIC, "orders"))
                .toList();

        Future.all(IntStream.range(0, 20)
                        .mapToObj(i -> stores.get(i % 2).create(List.of(acls.get(i))))
                        .toList())
                .await();

        awaitAcls(stores.get(0), acls.toArray(AclBinding[]::new));
    }

    @Test
    void aNewSessionFindsChangesWhoseNotificationsAreGone() {
        ZooKeeperProbe session = newSession();
        AclStore store = startStore(session);
        store.create(List.of(ON_ORDERS)).await();

        operator.write(
                Write.delete("/kafka-acl/Topic/orders", -1),
                Write.create(
                        AclZnodes.path(ON_PREFIX.pattern()),
                        AclZnodes.toBytes(Set.of(StoredAcl.active(ON_PREFIX.entry())))));
        SessionFaults.abandon(session.session());

        awaitAcls(store, ON_PREFIX);
    }

    @Test
    void aGarbledNodeDeniesEveryoneUntilItIsDeleted() {
        startStore(newSession());
        operator.write(Write.create("/kafka-acl/Topic/orders", "{\"acls\":[{".getBytes(UTF_8)));
        AclStore store = startStore(newSession());
        AccessRights rights = store.authorizer().rightsOf(KafkaPrincipal.ANONYMOUS, "::1");

        assertThat(rights.allow(READ, TOPIC, "orders")).isFalse();
        store.delete(List.of(AclBindingFilter.ANY)).await();
        assertThat(rights.allow(READ, TOPIC, "orders")).isTrue();
    }

    @Test
    void aNameThatIsNotOnePathSegmentIsRefused() {
        for (String name : List.of("", ".", "..", "a/b", "../../config", "a\0b")) {
            assertThatThrownBy(() -> AclStore.check(acl(ALLOW, "alice", READ, GROUP, name)))
                    .isInstanceOf(InvalidRequestException.class);
        }
    }

    @Test
    void aRangeWaitsForFinalizingAndForTheLastOldBroker() {
        AclStore store = startStore(newSession());
        List<AclBinding> acls = List.of(fromRange(DENY, "10.0.0.0/8"), ON_PREFIX);
        operator.write(
                Write.create("/brokers"),
                Write.create("/brokers/ids"),
                Write.create("/brokers/ids/7", registration(false)));

        assertThat(store.create(acls).await().get(0).refusal())
                .isInstanceOf(UnsupportedVersionException.class)
                .hasMessageContaining("klamm finalize");
        features.onFinalized();
        assertThat(store.create(acls).await().get(0).refusal())
                .isInstanceOf(UnsupportedVersionException.class)
                .hasMessageContaining("[7]");
        assertThat(aclsIn(store)).containsOnly(ON_PREFIX);

        operator.write(Write.set("/brokers/ids/7", registration(true), -1));
        assertThat(store.create(acls).await()).allMatch(outcome -> outcome.refusal() == null);
        assertThat(aclsIn(store)).containsOnlyOnceElementsOf(acls);
    }

    @Test
    void aRangeStoredByAnOldBrokerDeniesOnceFinalizedAndAllowsOnlyWhenAddedAgain() {
        startStore(newSession());
        String stored = """
                {"version":1,"acls":[
                  {"principal":"User:*","permissionType":"Allow","operation":"Read","host":"10.0.0.0/8"},
                  {"principal":"User:*","permissionType":"Allow","operation":"Read","host":"192.0.2.1"},
                  {"principal":"User:*","permissionType":"Deny","operation":"Read","host":"192.0.2.0/24"}]}""";
        operator.write(Write.create("/kafka-acl/Topic/orders", stored.getBytes(UTF_8)));
        AclStore store = startStore(newSession());
        AccessRights inAllowed = store.authorizer().rightsOf(KafkaPrincipal.ANONYMOUS, "10.1.2.3");
        AccessRights inDenied = store.authorizer().rightsOf(KafkaPrincipal.ANONYMOUS, "192.0.2.1");
        AclBinding allowance = fromRange(ALLOW, "10.0.0.0/8");
        long edition = inDenied.version();
        assertThat(inDenied.allow(READ, TOPIC, "orders")).isTrue();
        assertThat(store.authorizer().findIneffective(AclBindingFilter.ANY)).hasSize(2);

        features.onFinalized();
        assertThat(inDenied.version()).isNotEqualTo(edition);
        assertThat(inDenied.allow(READ, TOPIC, "orders")).isFalse();
        store.create(List.of(ON_ORDERS)).await();
        assertThat(inAllowed.allow(READ, TOPIC, "orders")).isFalse();
        assertThat(store.authorizer().findIneffective(AclBindingFilter.ANY)).containsOnlyKeys(allowance);

        store.create(List.of(allowance)).await();
        assertThat(inAllowed.allow(READ, TOPIC, "orders")).isTrue();
        assertThat(aclsIn(store)).hasSize(4);
    }

    private static AclBinding fromRange(AclPermissionType permission, String range) {
        return new AclBinding(ON_ORDERS.pattern(), new AccessControlEntry("User:*", range, READ, permission));
    }

    private static byte[] registration(boolean thisRelease) {
        return "{'endpoints':[],'klamm':{'life':'l','machine':'m'%s}}"
                .formatted(thisRelease ? ",'aclRanges':true" : "")
                .replace('\'', '"')
                .getBytes(UTF_8);
    }

    private ZooKeeperProbe newSession() {
        sessions.add(new ZooKeeperProbe(server.connectString()));
        return sessions.get(sessions.size() - 1);
    }

    /** A resource without ACLs is open. */
    private AclStore startStore(ZooKeeperProbe session) {
        return session.call(zooKeeper -> {
            var store = new AclStore(Vertx.currentContext(), zooKeeper, new Authorizer(Set.of(), true, features));
            return store.start().map(store);
        });
    }

    private String textAt(String path) {
        return operator.get(path).orElseThrow().text().replace('"', '\'');
    }

    private static List<AclBinding> aclsIn(AclStore store) {
        return store.authorizer().find(AclBindingFilter.ANY);
    }

    private static void awaitAcls(AclStore store, AclBinding... acls) {
        await().atMost(Clients.TIMEOUT)
                .untilAsserted(() -> assertThat(aclsIn(store)).containsOnly(acls));
    }
}
