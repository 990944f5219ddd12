package dev.klamm.security.acl;

import static dev.klamm.testing.AclCluster.acl;
import static dev.klamm.testing.AclCluster.done;
import static org.apache.kafka.common.acl.AclOperation.ALTER_CONFIGS;
import static org.apache.kafka.common.acl.AclOperation.CLUSTER_ACTION;
import static org.apache.kafka.common.acl.AclOperation.READ;
import static org.apache.kafka.common.acl.AclOperation.WRITE;
import static org.apache.kafka.common.acl.AclPermissionType.ALLOW;
import static org.apache.kafka.common.acl.AclPermissionType.DENY;
import static org.apache.kafka.common.resource.ResourceType.CLUSTER;
import static org.apache.kafka.common.resource.ResourceType.GROUP;
import static org.apache.kafka.common.resource.ResourceType.TOPIC;
import static org.apache.kafka.common.resource.ResourceType.TRANSACTIONAL_ID;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.klamm.testing.Clients;
import dev.klamm.testing.KafkaRelease;
import dev.klamm.testing.KafkaTools;
import dev.klamm.testing.LocalCluster;
import dev.klamm.zookeeper.server.EmbeddedZooKeeper;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("external")
class KafkaAclsToolIT {
    private static final Map<String, String> ON =
            Map.of("authorizer.class.name", "kafka.security.authorizer.AclAuthorizer", "super.users", "User:ANONYMOUS");

    @Test
    void theToolAddsListsAndRemoves() {
        try (var cluster = LocalCluster.start(1, ON)) {
            KafkaTools tools = KafkaTools.of(KafkaRelease.V4_4);
            String servers = "--bootstrap-server=" + cluster.bootstrapServers();

            tools.run(
                    "acls",
                    servers,
                    "--add",
                    "--allow-principal=User:alice",
                    "--consumer",
                    "--topic=orders",
                    "--group=billing");
            assertThat(tools.run("acls", servers, "--list")).contains("name=orders", "name=billing", "operation=READ");
            tools.run("acls", servers, "--remove", "--topic=orders", "--force");
            assertThat(tools.run("acls", servers, "--list"))
                    .contains("name=billing")
                    .doesNotContain("orders");
        }
    }

    /** With --authorizer-properties, the tool of 3.9 runs Kafka's own authorizer on the znodes. */
    @Test
    void kafkasAuthorizerAndOursReadWhatTheOtherWrote(@TempDir Path directory) {
        try (var external = EmbeddedZooKeeper.startStandalone(directory, 0);
                var cluster = LocalCluster.start(1, withZooKeeper(external));
                Admin admin = cluster.clients().admin()) {
            KafkaTools tools = KafkaTools.of(KafkaRelease.V3_9);
            String zooKeeper = "--authorizer-properties=zookeeper.connect="
                    + cluster.broker(1).zooKeeperConnect();
            List<AclBinding> ours = List.of(
                    acl(ALLOW, "alice", ALTER_CONFIGS, TOPIC, "orders"),
                    acl(DENY, "alice", WRITE, TRANSACTIONAL_ID, "pay-"));
            done(admin.createAcls(ours).all());

            assertThat(tools.run("acls", zooKeeper, "--list"))
                    .contains(
                            "name=orders, patternType=LITERAL",
                            "operation=ALTER_CONFIGS",
                            "name=pay-, patternType=PREFIXED",
                            "permissionType=DENY");
            tools.run(
                    "acls",
                    zooKeeper,
                    "--add",
                    "--allow-principal=User:bob",
                    "--operation=Read",
                    "--group=bill-",
                    "--resource-pattern-type=prefixed");
            tools.run(
                    "acls", zooKeeper, "--add", "--allow-principal=User:bob", "--operation=ClusterAction", "--cluster");
            await().atMost(Clients.TIMEOUT)
                    .untilAsserted(() -> assertThat(done(
                                    admin.describeAcls(AclBindingFilter.ANY).values()))
                            .containsOnly(
                                    ours.get(0),
                                    ours.get(1),
                                    acl(ALLOW, "bob", READ, GROUP, "bill-"),
                                    acl(ALLOW, "bob", CLUSTER_ACTION, CLUSTER, AccessRights.CLUSTER_NAME)));
        }
    }

    private static Map<String, String> withZooKeeper(EmbeddedZooKeeper external) {
        Map<String, String> settings = new HashMap<>(ON);
        settings.put("zookeeper.connect", external.connectString());
        return settings;
    }
}
