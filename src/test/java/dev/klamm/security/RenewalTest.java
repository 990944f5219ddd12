package dev.klamm.security;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.klamm.config.BrokerConfig;
import dev.klamm.config.EnsembleMember;
import dev.klamm.config.StartupException;
import dev.klamm.testing.Clients;
import dev.klamm.testing.LocalCluster;
import dev.klamm.testing.Ports;
import dev.klamm.testing.TestCertificateAuthority;
import dev.klamm.testing.TestCertificateAuthority.Issued;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.eventbus.ReplyException;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.SSLSocket;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.zookeeper.Watcher.Event.KeeperState;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.client.ZKClientConfig;
import org.apache.zookeeper.common.QuorumX509Util;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** New certificates on the ports of the cluster bus and of the embedded ZooKeeper. */
@Tag("faults")
class RenewalTest {
    private final Vertx vertx = Vertx.vertx();

    @TempDir
    private Path files;

    private TestCertificateAuthority authority;
    private LocalCluster cluster;

    @BeforeEach
    void createAuthority() {
        authority = new TestCertificateAuthority(files);
    }

    @AfterEach
    void stop() {
        vertx.close().await();
        cluster.close();
        System.getProperties()
                .keySet()
                .removeIf(key -> key.toString().matches("zookeeper.(ssl|client.certR|fips|authP).*"));
    }

    @Test
    void zooKeeperTakesANewAuthorityAndItsMembersRefuseAnotherHost() throws Exception {
        mount(authority, authority.issue("CN=first"));
        cluster = LocalCluster.start(3, zooKeeperTls());
        List<EnsembleMember> members =
                BrokerConfig.of(cluster.plan().settings(1)).embeddedEnsemble();
        var next = new TestCertificateAuthority(files);
        Issued renewed = next.issue("CN=renewed");

        mount(next, renewed);

        for (EnsembleMember member : members) {
            for (int port : List.of(member.clientPort(), member.electionPort())) {
                patiently()
                        .until(() ->
                                subjectOn(port, next.clientContext(renewed)).equals("CN=renewed"));
            }
        }
        assertOpensSession(members.get(0));
        cluster.restart(3);
        cluster.stopBroker(2);
        cluster.clients().createTopic(new NewTopic("orders", Map.of(0, List.of(1, 3))));

        int port = members.get(0).electionPort();
        callAsMember(port);
        mount(next, next.issueForHost("CN=misnamed", "elsewhere.invalid"));
        patiently().until(() -> subjectOn(port, next.clientContext(renewed)).equals("CN=misnamed"));
        assertThatThrownBy(() -> callAsMember(port))
                .isInstanceOf(SSLHandshakeException.class)
                .hasMessageContaining("Failed to verify");
    }

    @Test
    void aBrokerRefusesAZooKeeperWithTheCertificateOfAnotherHost() throws IOException {
        mount(authority, authority.issueForHost("CN=misnamed", "elsewhere.invalid"));
        cluster = LocalCluster.planned(1, zooKeeperTls());
        Map<String, String> settings = cluster.plan().settings(1);
        settings.put("zookeeper.connection.timeout.ms", "2000");
        assertThatThrownBy(cluster::startAll)
                .hasCauseInstanceOf(StartupException.class)
                .hasMessageContaining("its certificate names that host");

        settings.remove("zookeeper.connection.timeout.ms");
        mount(authority, authority.issue("CN=well-named"));
        cluster.startAll();
    }

    @Test
    void theBusTakesANewCertificateUnlessItIsRevokedOrForAnotherHost() throws Exception {
        Path lists = Files.writeString(files.resolve("crl.pem"), authority.revoke());
        Issued first = authority.issue("CN=first");
        Map<String, String> settings = new HashMap<>(authority.trustSettings());
        settings.putAll(first.keySettings());
        settings.put("ssl.crl.location", lists.toString());
        cluster = SecurityFixture.planned(2, settings, "SECURE:SSL");
        int port = Ports.free();
        Path keys = authority.issue("CN=second").writeTo(files.resolve("second.pem"));
        cluster.plan().settings(2).put("cluster.bus.port", Integer.toString(port));
        cluster.plan().settings(2).put("ssl.keystore.location", keys.toString());
        cluster.startAll();
        cluster.broker(2).bus().answer("echo", vertx.getOrCreateContext(), Future::succeededFuture);
        patiently().until(() -> askBroker2().isEmpty());

        authority.issue("CN=renewed").writeTo(keys);
        patiently().until(() -> subjectOn(port, authority.clientContext(first)).equals("CN=renewed"));
        patiently().until(() -> askBroker2().isEmpty());

        authority.issueForHost("CN=misnamed", "elsewhere.invalid").writeTo(keys);
        patiently().until(() -> subjectOn(port, authority.clientContext(first)).equals("CN=misnamed"));
        patiently().until(() -> cluster.broker(2).bus().members().contains(2));
        assertThatThrownBy(this::askBroker2).isInstanceOf(ReplyException.class);

        Files.writeString(lists, authority.revoke(first.bundle()));
        patiently()
                .untilAsserted(() -> assertThatThrownBy(() -> subjectOn(port, authority.clientContext(first)))
                        .hasMessageContaining("certificate_unknown"));
    }

    private JsonObject askBroker2() {
        return cluster.broker(1)
                .bus()
                .request(2, "echo", new JsonObject(), vertx.getOrCreateContext())
                .await();
    }

    /** As Kubernetes updates a Secret: the files' own names are links that never change. */
    private void mount(TestCertificateAuthority trusted, Issued shown) throws IOException {
        Path version = Files.createTempDirectory(files, "..version");
        shown.writeTo(version.resolve("broker.pem"));
        Files.copy(trusted.authorityFile(), version.resolve("ca.pem"));
        Files.move(Files.createSymbolicLink(files.resolve("..next"), version), files.resolve("..data"), ATOMIC_MOVE);
        for (String name : List.of("broker.pem", "ca.pem")) {
            if (!Files.exists(files.resolve(name))) {
                Files.createSymbolicLink(files.resolve(name), Path.of("..data", name));
            }
        }
    }

    private Map<String, String> zooKeeperTls() {
        return Map.of(
                "zookeeper.ssl.client.enable", "true",
                "zookeeper.ssl.keystore.location", files.resolve("broker.pem").toString(),
                "zookeeper.ssl.truststore.location", files.resolve("ca.pem").toString());
    }

    /** After the handshake, ZooKeeper checks a client's certificate a second time. */
    private static void assertOpensSession(EnsembleMember member) throws Exception {
        var config = new ZKClientConfig();
        config.setProperty(ZKClientConfig.SECURE_CLIENT, "true");
        config.setProperty(ZKClientConfig.ZOOKEEPER_CLIENT_CNXN_SOCKET, "org.apache.zookeeper.ClientCnxnSocketNetty");
        var connected = new CountDownLatch(1);
        var client = new ZooKeeper(
                member.clientAddress(),
                10_000,
                event -> {
                    if (event.getState() == KeeperState.SyncConnected) {
                        connected.countDown();
                    }
                },
                config);
        try {
            assertThat(connected.await(Clients.TIMEOUT.toMillis(), TimeUnit.MILLISECONDS))
                    .isTrue();
        } finally {
            client.close();
        }
    }

    /** The members take their TLS from the process's properties, and so does this. */
    private static void callAsMember(int port) throws Exception {
        try (var tls = new QuorumX509Util();
                SSLSocket socket = tls.createSSLSocket()) {
            socket.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
            socket.startHandshake();
        }
    }

    /** Under TLS 1.2, a client learns during the handshake that its certificate is refused. */
    private static String subjectOn(int port, SSLContext client) throws IOException {
        try (var socket = (SSLSocket) client.getSocketFactory().createSocket("127.0.0.1", port)) {
            socket.setEnabledProtocols(new String[] {"TLSv1.2"});
            socket.startHandshake();
            return socket.getSession().getPeerPrincipal().getName();
        }
    }

    private static ConditionFactory patiently() {
        return await().atMost(Clients.TIMEOUT).ignoreExceptions();
    }
}
