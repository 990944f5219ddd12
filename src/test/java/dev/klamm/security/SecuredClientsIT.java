package dev.klamm.security;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.klamm.testing.ChildProcess;
import dev.klamm.testing.Clients;
import dev.klamm.testing.KafkaRelease;
import dev.klamm.testing.LocalCluster;
import dev.klamm.testing.Ports;
import dev.klamm.testing.TestCertificateAuthority;
import dev.klamm.testing.TestCertificateAuthority.Issued;
import dev.klamm.zookeeper.server.EmbeddedZooKeeper;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.NewTopic;
import org.jose4j.jwt.NumericDate;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** librdkafka as a client, and Kafka 3.9 as another broker. */
@Tag("external")
class SecuredClientsIT {
    private static final TokenIssuer PROVIDER = new TokenIssuer();
    private static final String LOGIN = SecurityFixture.SCRAM + "username=\"broker\" password=\"s3cret\";";

    @TempDir
    private static Path files;

    private static TestCertificateAuthority authority;
    private static EmbeddedZooKeeper zooKeeper;
    private static LocalCluster cluster;

    @BeforeAll
    static void start() throws IOException {
        authority = new TestCertificateAuthority(files);
        Path jwks = Files.writeString(files.resolve("jwks"), PROVIDER.jwks());
        Map<String, String> settings = betweenBrokers();
        settings.put("sasl.enabled.mechanisms", "SCRAM-SHA-512,PLAIN,OAUTHBEARER");
        settings.put("listener.name.secure.plain.sasl.jaas.config", SecurityFixture.PLAIN + "user_broker=\"s3cret\";");
        settings.put("listener.name.mutual.ssl.client.auth", "required");
        settings.put("sasl.oauthbearer.jwks.endpoint.url", jwks.toUri().toString());
        settings.put("sasl.oauthbearer.expected.issuer", TokenIssuer.ISSUER);
        settings.put("sasl.oauthbearer.expected.audience", TokenIssuer.AUDIENCE);
        zooKeeper = EmbeddedZooKeeper.startStandalone(files.resolve("zookeeper"), 0);
        settings.put("zookeeper.connect", zooKeeper.connectString());
        cluster = SecurityFixture.planned(1, settings, "SECURE:SASL_SSL", "MUTUAL:SSL");
        cluster.startAll();
        clients().createTopic(new NewTopic("logins", Map.of(0, List.of(1))));
    }

    @AfterAll
    static void stop() {
        cluster.close();
        zooKeeper.close();
    }

    @Test
    void librdkafkaIsLetInOnlyWithValidCredentials() throws IOException {
        List<JsonObject> valid = List.of(
                password("PLAIN", "s3cret"),
                password("SCRAM-SHA-512", "s3cret"),
                token(PROVIDER.signed("dave", claims -> {})),
                certificate(authority.issue("CN=alice")));
        List<JsonObject> invalid = List.of(
                password("PLAIN", "wrong"),
                password("SCRAM-SHA-512", "wrong"),
                token(PROVIDER.unsigned("dave")),
                token(PROVIDER.signed("dave", claims -> claims.setExpirationTime(NumericDate.fromSeconds(1)))),
                certificate(authority.issueExpired("CN=alice")),
                certificate(new TestCertificateAuthority(files).issue("CN=alice")));

        assertThat(attempt(valid)).hasSameSizeAs(valid).containsOnly("in");
        assertThat(attempt(invalid)).hasSameSizeAs(invalid).containsOnly("refused");
    }

    /** Debian's is built on a librdkafka before 2.6.1, which sends its nonce twice. */
    @Test
    void kcatLogsInWithScram() {
        List<String> command = new ArrayList<>(List.of("kcat", "-L"));
        password("SCRAM-SHA-512", "s3cret")
                .forEach(setting -> command.add("-X" + setting.getKey() + "=" + setting.getValue()));

        assertThat(ChildProcess.run(files, Map.of(), command)).contains("topic \"logins\"");
    }

    @Test
    void kafkaAndKlammReplicateFromEachOther() throws IOException {
        Map<String, String> settings = betweenBrokers();
        settings.put("broker.id", "2");
        settings.put("log.dirs", files.resolve("kafka").toString());
        settings.put("zookeeper.connect", cluster.broker(1).zooKeeperConnect());
        settings.put("listeners", "SECURE://127.0.0.1:" + Ports.free() + ",MUTUAL://127.0.0.1:" + Ports.free());
        settings.put("listener.security.protocol.map", "SECURE:SASL_SSL,MUTUAL:SSL");
        settings.put("inter.broker.listener.name", "SECURE");
        Path file = Files.write(
                files.resolve("server.properties"),
                settings.entrySet().stream().map(Object::toString).toList());
        List<String> command = KafkaRelease.V3_9.command(KafkaRelease.cheapStartWith(), "kafka.Kafka", file.toString());

        try (ChildProcess kafka = ChildProcess.launch(files, Map.of(), command)) {
            await().atMost(Clients.TIMEOUT)
                    .untilAsserted(() -> assertThat(cluster.broker(1).metadata().brokers())
                            .as(kafka::output)
                            .hasSize(2));
            clients()
                    .createTopic(new NewTopic("mixed", Map.of(0, List.of(1, 2), 1, List.of(2, 1)))
                            .configs(Map.of("min.insync.replicas", "2")));
            for (int partition = 0; partition < 2; partition++) {
                clients().write("mixed", partition, List.of("a"));
                assertThat(clients().read("mixed", partition)).containsExactly("a");
            }
        }
    }

    private static Map<String, String> betweenBrokers() {
        Map<String, String> settings = new HashMap<>(authority.trustSettings());
        settings.putAll(authority.issue("CN=broker").keySettings());
        settings.put("sasl.enabled.mechanisms", "SCRAM-SHA-512");
        settings.put("sasl.mechanism.inter.broker.protocol", "SCRAM-SHA-512");
        settings.put("listener.name.secure.scram-sha-512.sasl.jaas.config", LOGIN);
        return settings;
    }

    private static Clients clients() {
        return SecurityFixture.clients(
                cluster,
                "SECURE",
                SecurityFixture.login("SASL_SSL", "SCRAM-SHA-512", "broker", "s3cret"),
                authority.trustSettings());
    }

    private static List<String> attempt(List<JsonObject> settings) throws IOException {
        Path file = Files.write(
                files.resolve("attempts"),
                settings.stream().map(JsonObject::encode).toList());
        List<String> command = List.of(
                "target/clients/confluent/bin/python",
                "src/test/resources/clients/librdkafka_login.py",
                file.toString());
        return ChildProcess.run(Path.of("").toAbsolutePath(), Map.of(), command)
                .lines()
                .filter(line -> !line.startsWith("%"))
                .toList();
    }

    private static JsonObject password(String mechanism, String password) {
        return to("SECURE", "SASL_SSL")
                .put("sasl.mechanism", mechanism)
                .put("sasl.username", "broker")
                .put("sasl.password", password);
    }

    private static JsonObject token(String token) {
        return to("SECURE", "SASL_SSL").put("sasl.mechanism", "OAUTHBEARER").put("token", token);
    }

    private static JsonObject certificate(Issued shown) {
        return to("MUTUAL", "SSL").put("ssl.key.pem", shown.keyPem()).put("ssl.certificate.pem", shown.chainPem());
    }

    private static JsonObject to(String listener, String protocol) {
        return new JsonObject()
                .put("bootstrap.servers", "127.0.0.1:" + SecurityFixture.port(cluster, listener))
                .put("security.protocol", protocol)
                .put("ssl.ca.location", authority.authorityFile().toString());
    }
}
