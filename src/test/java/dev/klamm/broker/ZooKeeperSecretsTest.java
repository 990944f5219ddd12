package dev.klamm.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.klamm.config.BrokerConfig;
import dev.klamm.config.StartupException;
import dev.klamm.testing.Clients;
import dev.klamm.testing.LocalCluster;
import dev.klamm.zookeeper.auth.ClientLogin;
import dev.klamm.zookeeper.auth.Keyring;
import dev.klamm.zookeeper.auth.Secret;
import dev.klamm.zookeeper.auth.ZooKeeperSecurity;
import java.io.IOException;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ZooKeeperSecretsTest {
    private static final String SECRET = "zookeeper.embedded.secret";

    @ParameterizedTest
    @ValueSource(
            strings = {
                "authorizer.class.name=kafka.security.authorizer.AclAuthorizer",
                "listeners=SSL://a:1 inter.broker.listener.name=SSL ssl.client.auth=required",
                "listeners=PLAINTEXT://a:1,SASL_SSL://a:2 inter.broker.listener.name=PLAINTEXT"
            })
    void aProtectedEnsembleWithNoPasswordNeedsTheSetting(String protection) {
        Map<String, String> settings = ensembleWith(protection);
        assertThatThrownBy(() -> secretOf(settings))
                .isInstanceOf(StartupException.class)
                .hasMessageContaining(SECRET);

        settings.put(SECRET, "given");
        assertThat(secretOf(settings)).isEqualTo(Secret.of("given"));
    }

    @Test
    void thePasswordBetweenBrokersIsTheDefault() {
        Map<String, String> settings = ensembleWith("listeners=SASL_PLAINTEXT://a:1 sasl.enabled.mechanisms=PLAIN"
                + " inter.broker.listener.name=SASL_PLAINTEXT");
        settings.put(
                "sasl.jaas.config",
                "org.apache.kafka.common.security.plain.PlainLoginModule required username=b password=shared;");
        assertThat(secretOf(settings)).isEqualTo(Secret.of("shared"));

        settings.put(SECRET, "given");
        assertThat(secretOf(settings)).isEqualTo(Secret.of("given"));
        assertThat(secretOf(ensembleWith("listeners=PLAINTEXT://a:1"))).isEqualTo(Secret.NONE);
    }

    @Test
    @Tag("faults")
    void aBrokerBeyondTheMembersMayChangeItsSecretFirstAndIsToldOfAWrongOne() {
        try (var cluster = LocalCluster.start(4, Map.of(SECRET, "old"))) {
            for (int id : List.of(4, 1, 2, 3)) {
                cluster.plan().settings(id).put(SECRET, "new");
                cluster.restart(id);
            }
            var old = ZooKeeperSecurity.NONE.with(Keyring.ofClient(Secret.of("old"), Optional.empty()));
            await().atMost(Clients.TIMEOUT)
                    .until(() -> ClientLogin.isRefused(cluster.broker(1).zooKeeperConnect(), old));
            cluster.clients().createTopic("after", 1, 4);
            await().atMost(Clients.TIMEOUT)
                    .until(() -> cluster.broker(4).bus().members().size() == 4);

            for (int id : List.of(3, 4)) {
                Map<String, String> fileAlone = new HashMap<>(cluster.plan().settings(id));
                fileAlone.remove(SECRET);
                assertThat(usersBy(fileAlone)).isEmpty();
                cluster.stopBroker(id);
                assertThat(usersBy(fileAlone)).isEmpty();
            }
            LocalCluster.delete(cluster.plan().logDir(4));
            cluster.plan().settings(4).put(SECRET, "wrong");
            assertThatThrownBy(() -> cluster.startBroker(4))
                    .isInstanceOf(StartupException.class)
                    .hasMessageContainingAll("a secret that this broker lacks", SECRET);
        }
    }

    @Test
    void rootDoesNotRunTheServerOfAnotherUsersBroker() throws IOException {
        assumeTrue(System.getProperty("user.name").equals("root"), "Only root can give a file to another user.");
        try (var cluster = LocalCluster.start(1, Map.of())) {
            Map<String, String> settings = cluster.plan().settings(1);
            Files.setAttribute(cluster.plan().logDir(1).resolve("meta.properties"), "unix:uid", 10001);
            assertThat(usersBy(settings)).isEmpty();

            cluster.stopBroker(1);

            assertThatThrownBy(() -> usersBy(settings))
                    .isInstanceOf(StartupException.class)
                    .hasMessageContaining("sudo -u");
        }
    }

    private static Map<String, ?> usersBy(Map<String, String> settings) {
        return OfflineUserAdmin.with(BrokerConfig.of(settings), Clients.TIMEOUT, (users, guard) -> users.list());
    }

    private static Secret secretOf(Map<String, String> settings) {
        return ZooKeeperSecrets.shared(BrokerConfig.of(settings));
    }

    private static Map<String, String> ensembleWith(String assignments) {
        Map<String, String> settings =
                new HashMap<>(Map.of("broker.id", "1", "zookeeper.embedded.servers", "1@a:2181,2@b:2181,3@c:2181"));
        for (String assignment : assignments.split(" ", -1)) {
            settings.put(assignment.split("=", 2)[0], assignment.split("=", 2)[1]);
        }
        return settings;
    }
}
