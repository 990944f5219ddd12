package dev.klamm.security;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.klamm.config.BrokerConfig;
import dev.klamm.metadata.Endpoint;
import dev.klamm.metrics.Metrics;
import dev.klamm.peer.BrokerSecrets;
import dev.klamm.peer.Peer;
import dev.klamm.peer.Peers;
import dev.klamm.protocol.Apis;
import dev.klamm.testing.Clients;
import dev.klamm.testing.LocalCluster;
import dev.klamm.testing.TestCertificateAuthority;
import dev.klamm.testing.TestCertificateAuthority.Issued;
import dev.klamm.testing.WireClient;
import io.vertx.core.Context;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.message.ApiVersionsRequestData;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.MetadataResponseData;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The listener NATIVE has BoringSSL where there is one, and JDK has the JDK's TLS. */
class RevocationTest {
    private static final String SUITES = "TLS_AES_256_GCM_SHA384,TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384";

    @TempDir
    private static Path files;

    private static TestCertificateAuthority authority;
    private static Issued broker;
    private static LocalCluster cluster;
    private static Admin admin;

    @BeforeAll
    static void start() {
        authority = new TestCertificateAuthority(files);
        broker = authority.issue("CN=broker");
        Map<String, String> settings = new HashMap<>(authority.trustSettings());
        settings.putAll(broker.keySettings());
        settings.put("ssl.client.auth", "required");
        settings.put("listener.name.jdk.ssl.cipher.suites", SUITES);
        cluster = SecurityFixture.planned(1, settings, "ADMIN:PLAINTEXT", "NATIVE:SSL", "JDK:SSL");
        cluster.startAll();
        admin = SecurityFixture.clients(cluster, "ADMIN").admin();
    }

    @AfterAll
    static void stop() {
        admin.close();
        cluster.close();
    }

    @ParameterizedTest
    @CsvSource({"NATIVE, TLSv1.2", "NATIVE, TLSv1.3", "JDK, TLSv1.2", "JDK, TLSv1.3"})
    void aRevokedClientLosesItsConnectionAndGetsNoOther(String listener, String protocol) throws Exception {
        TestCertificateAuthority intermediate = authority.intermediate();
        Issued alice = intermediate.issue("CN=alice");
        SSLContext returning = authority.clientContext(alice);
        try (SSLSocket first = connect(returning, listener, protocol);
                SSLSocket resumed = connect(returning, listener, protocol);
                SSLSocket bob = connect(authority.clientContext(authority.issue("CN=bob")), listener, protocol)) {
            assertThat(List.of(first, resumed, bob)).allMatch(RevocationTest::isAnswered);

            setLive(listener, write(authority.revoke(intermediate.bundle())));

            try (SSLSocket again = connect(returning, listener, protocol);
                    SSLSocket fresh = connect(authority.clientContext(alice), listener, protocol)) {
                assertThat(List.of(again, fresh)).noneMatch(RevocationTest::isAnswered);
            }
            assertThat(List.of(first, resumed)).allMatch(RevocationTest::ends);
            assertThat(isAnswered(bob)).isTrue();
        }
    }

    @Test
    void aReplacedFileComesIntoForceByItselfAndOnlyOnItsListener() throws Exception {
        Issued alice = authority.issue("CN=alice");
        Path file = write(authority.revoke());
        setLive("NATIVE", file);
        try (SSLSocket here = connect(authority.clientContext(alice), "NATIVE", "TLSv1.3");
                SSLSocket elsewhere = connect(authority.clientContext(alice), "JDK", "TLSv1.3")) {
            assertThat(List.of(here, elsewhere)).allMatch(RevocationTest::isAnswered);

            Files.writeString(file, authority.revoke(alice.bundle()));

            assertThat(ends(here)).isTrue();
            assertThat(isAnswered(elsewhere)).isTrue();
        }
    }

    @Test
    void aFileThatCannotBeUsedIsNotSetLive() {
        assertThatThrownBy(() -> setLive("NATIVE", authority.authorityFile()))
                .hasMessageContaining("holds no revocation list");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", SUITES})
    void aBrokerStopsConnectingToARevokedBrokerWhateverHappensToItsFiles(String suites) throws IOException {
        Path file = write(authority.revoke());
        Map<String, String> settings = new HashMap<>(authority.trustSettings());
        settings.putAll(authority.issue("CN=caller").keySettings());
        settings.putAll(Map.of(
                "listeners", "SSL://127.0.0.1:0", "ssl.cipher.suites", suites, "ssl.crl.location", file.toString()));
        BrokerConfig config = BrokerConfig.of(settings);
        Vertx vertx = Vertx.vertx();
        try {
            var caller = new Authentication(vertx, config, new Metrics());
            Context context = vertx.getOrCreateContext();
            Peer peer = new Peers(vertx, config, caller, new BrokerSecrets())
                    .open(
                            context,
                            new Endpoint("JDK", "127.0.0.1", SecurityFixture.port(cluster, "JDK"), (short) 1),
                            "test");
            assertThat(ask(peer, context).brokers()).hasSize(1);

            Files.delete(Path.of(settings.get("ssl.keystore.location")));
            Files.writeString(file, authority.revoke(broker.bundle()));
            caller.reload().await();
            assertThatThrownBy(() -> ask(peer, context)).isInstanceOf(IOException.class);

            Files.delete(file);
            caller.reload().await();
            assertThatThrownBy(() -> ask(peer, context)).hasStackTraceContaining("ssl.crl.location revokes");

            Files.writeString(file, authority.revoke());
            caller.reload().await();
            assertThat(ask(peer, context).brokers()).hasSize(1);
        } finally {
            vertx.close().await();
        }
    }

    private static MetadataResponseData ask(Peer peer, Context context) {
        Promise<MetadataResponseData> answer = Promise.promise();
        context.runOnContext(
                ignored -> peer.send(Apis.METADATA, (short) 1, new MetadataRequestData(), Clients.TIMEOUT.toMillis())
                        .onComplete(answer));
        return answer.future().await();
    }

    private static Path write(String lists) throws IOException {
        return Files.writeString(Files.createTempFile(files, "revoked", ".pem"), lists);
    }

    private static void setLive(String listener, Path file) throws Exception {
        String key = "listener.name." + listener.toLowerCase(Locale.ROOT) + ".ssl.crl.location";
        admin.incrementalAlterConfigs(Map.of(
                        new ConfigResource(ConfigResource.Type.BROKER, "1"),
                        List.of(new AlterConfigOp(new ConfigEntry(key, file.toString()), AlterConfigOp.OpType.SET))))
                .all()
                .get();
    }

    /** The handshake comes with the first request, and resumes the client's last session if it can. */
    private static SSLSocket connect(SSLContext client, String listener, String protocol) throws IOException {
        var socket = (SSLSocket)
                client.getSocketFactory().createSocket("127.0.0.1", SecurityFixture.port(cluster, listener));
        socket.setEnabledProtocols(new String[] {protocol});
        socket.setSoTimeout((int) Clients.TIMEOUT.toMillis());
        return socket;
    }

    private static boolean isAnswered(SSLSocket socket) {
        try {
            socket.getOutputStream().write(WireClient.frame(Apis.API_VERSIONS, 0, 1, new ApiVersionsRequestData()));
            var in = new DataInputStream(socket.getInputStream());
            in.readFully(new byte[in.readInt()]);
            return true;
        } catch (IOException e) {
            return false;
        }
    }

    private static boolean ends(SSLSocket socket) {
        try {
            return socket.getInputStream().read() < 0;
        } catch (IOException e) {
            return !(e instanceof SocketTimeoutException);
        }
    }
}
