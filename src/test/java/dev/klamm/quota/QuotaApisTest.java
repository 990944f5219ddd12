package dev.klamm.quota;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.kafka.common.quota.ClientQuotaFilterComponent.ofDefaultEntity;
import static org.apache.kafka.common.quota.ClientQuotaFilterComponent.ofEntity;
import static org.apache.kafka.common.quota.ClientQuotaFilterComponent.ofEntityType;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.klamm.testing.LocalCluster;
import dev.klamm.testing.ZooKeeperProbe;
import dev.klamm.zookeeper.znode.ConfigZnode;
import dev.klamm.zookeeper.znode.Write;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.errors.InvalidRequestException;
import org.apache.kafka.common.quota.ClientQuotaAlteration;
import org.apache.kafka.common.quota.ClientQuotaAlteration.Op;
import org.apache.kafka.common.quota.ClientQuotaEntity;
import org.apache.kafka.common.quota.ClientQuotaFilter;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class QuotaApisTest {
    private static final String PRODUCE = "producer_byte_rate";

    private static LocalCluster cluster;
    private static Admin admin;
    private static ZooKeeperProbe zooKeeper;

    @BeforeAll
    static void start() {
        cluster = LocalCluster.start(1);
        admin = cluster.clients().admin();
        zooKeeper = ZooKeeperProbe.of(cluster.broker(1));
    }

    @AfterAll
    static void stop() {
        zooKeeper.close();
        admin.close();
        cluster.close();
    }

    @Test
    void quotasAreStoredUnderKafkasPathsAndInItsNumbers() throws Exception {
        alter(admin, entity("user", "CN=a b*/é", "client-id", "<default>"), PRODUCE, 1e10);
        alter(admin, entity("ip", "2001:db8::1"), "connection_creation_rate", 5.0);
        alter(admin, entity("user", null, "client-id", "odd"), "request_percentage", 12.5);

        assertThat(stored("users/CN%3Da%20b%2A%2F%C3%A9/clients/%3Cdefault%3E"))
                .isEqualTo(Map.of(PRODUCE, "10000000000"));
        assertThat(stored("ips/2001%3Adb8%3A%3A1")).isEqualTo(Map.of("connection_creation_rate", "5"));
        assertThat(stored("users/<default>/clients/odd")).isEqualTo(Map.of("request_percentage", "12.5"));
        assertThat(describe(ClientQuotaFilter.all()))
                .containsEntry(entity("user", "CN=a b*/é", "client-id", "<default>"), Map.of(PRODUCE, 1e10));
    }

    @Test
    void credentialsSurviveAndAreNeverShownAndAMalformedZnodeHidesNoOther() throws Exception {
        Map<String, String> credentials = Map.of("SCRAM-SHA-256", "salt=AA==,stored_key=AA==,server_key=AA==");
        zooKeeper.write(
                Write.create("/config/users/carol", new ConfigZnode(credentials).toBytes()),
                Write.create("/config/users/spoilt", "{".getBytes(UTF_8)));
        var carol = ClientQuotaFilter.contains(List.of(ofEntity("user", "carol")));

        alter(admin, entity("user", "carol"), PRODUCE, 7.0);
        assertThat(describe(carol)).isEqualTo(Map.of(entity("user", "carol"), Map.of(PRODUCE, 7.0)));

        alter(admin, entity("user", "carol"), PRODUCE, null);
        assertThat(describe(carol)).isEmpty();
        assertThat(stored("users/carol")).isEqualTo(credentials);
    }

    @Test
    void aFilterAsksForANameTheDefaultOrAnyAndMayBeStrict() throws Exception {
        var alone = entity("user", "dave");
        var withName = entity("user", "dave", "client-id", "app");
        var withDefault = entity("user", "dave", "client-id", null);
        for (var entity : List.of(withName, withDefault, alone)) {
            alter(admin, entity, PRODUCE, 1.0);
        }
        var dave = ofEntity("user", "dave");

        assertThat(describe(ClientQuotaFilter.contains(List.of(dave)))).containsOnlyKeys(alone, withName, withDefault);
        assertThat(describe(ClientQuotaFilter.containsOnly(List.of(dave)))).containsOnlyKeys(alone);
        assertThat(describe(ClientQuotaFilter.contains(List.of(dave, ofDefaultEntity("client-id")))))
                .containsOnlyKeys(withDefault);
        assertThat(describe(ClientQuotaFilter.contains(List.of(dave, ofEntityType("client-id")))))
                .containsOnlyKeys(withName, withDefault);
        assertThatThrownBy(() -> describe(ClientQuotaFilter.contains(List.of(dave, ofEntityType("ip")))))
                .hasCauseInstanceOf(InvalidRequestException.class);
    }

    @Test
    void whatCouldNotWorkIsRefusedAndNothingIsStored() {
        assertRefused(entity("user", "erin"), "connection_creation_rate", 1, "is not a quota of users");
        assertRefused(entity("user", "erin"), "controller_mutation_rate", 1, "no effect");
        assertRefused(entity("user", "erin"), PRODUCE, 0, "at least 1");
        assertRefused(entity("user", "erin"), PRODUCE, 1.5, "whole number");
        assertRefused(entity("user", "erin"), "request_percentage", Double.NaN, "above 0");
        assertRefused(entity("user", "erin", "ip", "192.0.2.1"), PRODUCE, 1, "an ip alone");
        assertRefused(entity("user", ".."), PRODUCE, 1, "neither");
        assertRefused(entity("group", "erin"), PRODUCE, 1, "not a type");
        assertRefused(entity("ip", "erin"), "connection_creation_rate", 1, "not an IP address");

        assertThat(zooKeeper.get("/config/users/erin")).isEmpty();
    }

    /** The arguments alternate between entity types and names. */
    static ClientQuotaEntity entity(String... parts) {
        Map<String, String> entries = new HashMap<>();
        for (int i = 0; i < parts.length; i += 2) {
            entries.put(parts[i], parts[i + 1]);
        }
        return new ClientQuotaEntity(entries);
    }

    static void alter(Admin admin, ClientQuotaEntity entity, String key, Double value) throws Exception {
        admin.alterClientQuotas(List.of(new ClientQuotaAlteration(entity, List.of(new Op(key, value)))))
                .all()
                .get();
    }

    private static void assertRefused(ClientQuotaEntity entity, String key, double value, String reason) {
        assertThatThrownBy(() -> alter(admin, entity, key, value))
                .hasCauseInstanceOf(InvalidRequestException.class)
                .hasMessageContaining(reason);
    }

    private static Map<ClientQuotaEntity, Map<String, Double>> describe(ClientQuotaFilter filter) throws Exception {
        return admin.describeClientQuotas(filter).entities().get();
    }

    private static Map<String, String> stored(String path) {
        return ConfigZnode.parse(zooKeeper.get("/config/" + path).orElseThrow().data())
                .config();
    }
}
