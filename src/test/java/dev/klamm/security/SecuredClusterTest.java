package dev.klamm.security;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.klamm.config.BrokerConfig;
import dev.klamm.config.EnsembleMember;
import dev.klamm.metadata.Endpoint;
import dev.klamm.metrics.Metrics;
import dev.klamm.peer.BrokerSecrets;
import dev.klamm.peer.Peer;
import dev.klamm.peer.Peers;
import dev.klamm.protocol.Apis;
import dev.klamm.testing.Clients;
import dev.klamm.testing.LocalCluster;
import dev.klamm.testing.Ports;
import dev.klamm.testing.TestCertificateAuthority;
import dev.klamm.testing.TestCertificateAuthority.Issued;
import io.vertx.core.Context;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.MetadataResponseData;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Three brokers with TLS on every port, and logins that end every two seconds. */
class SecuredClusterTest {
    private static final String JAAS_KEY = "listener.name.secure.scram-sha-512.sasl.jaas.config";

    @TempDir
    private static Path files;

    private static TestCertificateAuthority authority;
    private static LocalCluster cluster;
    private static Vertx vertx;

    @BeforeAll
    static void start() {
        authority = new TestCertificateAuthority(files);
        Issued broker = authority.issue("CN=broker");
        Map<String, String> settings = new HashMap<>(authority.trustSettings());
        settings.put("sasl.enabled.mechanisms", "SCRAM-SHA-512");
        settings.put(JAAS_KEY, SecurityFixture.SCRAM + "username=\"broker\" password=\"s3cret\";");
        settings.put("connections.max.reauth.ms", "2000");
        settings.put("zookeeper.set.acl", "true");
        settings.put("zookeeper.ssl.client.enable", "true");
        settings.put("zookeeper.ssl.keystore.location", broker.pemFile().toString());
        settings.put(
                "zookeeper.ssl.truststore.location", authority.authorityFile().toString());
        cluster = SecurityFixture.planned(3, settings, "SECURE:SASL_SSL");
        cluster.plan().settings(1).put("cluster.bus.port", Integer.toString(Ports.free()));
        cluster.plan()
                .ids()
                .forEach(id -> cluster.plan()
                        .settings(id)
                        .putAll(authority.issue("CN=broker-" + id).keySettings()));
        cluster.startAll();
        vertx = Vertx.vertx();
    }

    @AfterAll
    static void stop() {
        vertx.close().await();
        cluster.close();
        System.getProperties()
                .keySet()
                .removeIf(key -> key.toString().matches("zookeeper.(ssl|client.certR|fips|authP).*"));
    }

    @Test
    void recordsAreReplicatedAndOutliveTheirLeader() {
        Clients clients = SecurityFixture.clients(
                cluster,
                "SECURE",
                SecurityFixture.login("SASL_SSL", "SCRAM-SHA-512", "broker", "s3cret"),
                authority.trustSettings());
        clients.createTopic(
                new NewTopic("orders", Map.of(0, List.of(3, 2, 1))).configs(Map.of("min.insync.replicas", "2")));
        String large = "x".repeat(500_000);
        clients.write("orders", 0, List.of(large));

        cluster.stopBroker(3);
        clients.write("orders", 0, List.of("after"));
        cluster.startAll();

        assertThat(clients.read("orders", 0)).containsExactly(large, "after");
    }

    @Test
    void theBusCarriesMessagesBetweenBrokers() {
        Set<String> heard = ConcurrentHashMap.newKeySet();
        cluster.broker(1).bus().subscribe("test", vertx.getOrCreateContext(), message -> heard.add(message.encode()));

        await().atMost(Clients.TIMEOUT).until(() -> {
            cluster.broker(2).bus().publish("test", new JsonObject());
            return !heard.isEmpty();
        });
    }

    @Test
    void theBusRefusesAClientOfTheSameAuthority() {
        await().atMost(Clients.TIMEOUT)
                .until(() -> cluster.broker(1).bus().members().contains(1));
        int port = Integer.parseInt(cluster.plan().settings(1).get("cluster.bus.port"));

        assertThatThrownBy(() -> shakeHands(authority.clientContext(authority.issue("CN=alice")), port))
                .isInstanceOf(IOException.class);
    }

    @Test
    void eachPortOfZooKeeperRefusesAForeignCertificate() throws IOException {
        EnsembleMember member =
                BrokerConfig.of(cluster.plan().settings(1)).embeddedEnsemble().get(0);
        SSLContext foreign = authority.clientContext(new TestCertificateAuthority(files).issue("CN=broker"));

        for (int port : List.of(member.clientPort(), member.electionPort())) {
            shakeHands(authority.clientContext(authority.issue("CN=operator")), port);
            assertThatThrownBy(() -> shakeHands(foreign, port)).isInstanceOf(IOException.class);
        }
    }

    @Test
    void aBrokerTalksOnlyToItsOwnAuthorityAndWithTheRightPassword() {
        assertThat(askBroker1(Map.of()).brokers()).isNotEmpty();
        assertThatThrownBy(() -> askBroker1(new TestCertificateAuthority(files).trustSettings()))
                .hasStackTraceContaining("SSLHandshakeException");
        assertThatThrownBy(
                        () -> askBroker1(Map.of(JAAS_KEY, SecurityFixture.SCRAM + "username=broker password=wrong;")))
                .hasMessageContaining("name or the password is wrong");
    }

    /** Under TLS 1.2, a client learns during the handshake that its certificate is refused. */
    private static void shakeHands(SSLContext context, int port) throws IOException {
        try (var socket = (SSLSocket) context.getSocketFactory().createSocket("127.0.0.1", port)) {
            socket.setEnabledProtocols(new String[] {"TLSv1.2"});
            socket.startHandshake();
        }
    }

    private static MetadataResponseData askBroker1(Map<String, String> changes) {
        Map<String, String> settings = new HashMap<>(cluster.plan().settings(2));
        settings.putAll(changes);
        return ask(vertx, settings, new Endpoint("SECURE", "127.0.0.1", SecurityFixture.port(cluster, "SECURE"), (short)
                3));
    }

    /** Connects as a broker with these settings would. */
    static MetadataResponseData ask(Vertx vertx, Map<String, String> settings, Endpoint endpoint) {
        BrokerConfig config = BrokerConfig.of(settings);
        Context context = vertx.getOrCreateContext();
        Peer peer = new Peers(vertx, config, new Authentication(vertx, config, new Metrics()), new BrokerSecrets())
                .open(context, endpoint, "test");
        Promise<MetadataResponseData> answer = Promise.promise();
        context.runOnContext(
                ignored -> peer.send(Apis.METADATA, (short) 1, new MetadataRequestData(), Clients.TIMEOUT.toMillis())
                        .onComplete(answer));
        return answer.future().await();
    }
}
