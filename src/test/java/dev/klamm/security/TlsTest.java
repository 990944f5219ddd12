package dev.klamm.security;

import static dev.klamm.security.SecurityFixture.assertLetIn;
import static dev.klamm.security.SecurityFixture.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.klamm.metadata.Endpoint;
import dev.klamm.protocol.Apis;
import dev.klamm.testing.Clients;
import dev.klamm.testing.LocalCluster;
import dev.klamm.testing.TestCertificateAuthority;
import dev.klamm.testing.TestCertificateAuthority.Issued;
import dev.klamm.testing.WireClient;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import javax.net.ssl.SSLSocket;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.InvalidRequestException;
import org.apache.kafka.common.errors.SslAuthenticationException;
import org.apache.kafka.common.message.MetadataRequestData;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TlsTest {
    private static final Map<String, String> SSL = Map.of("security.protocol", "SSL");

    @TempDir
    private static Path files;

    private static TestCertificateAuthority authority;
    private static LocalCluster cluster;

    @BeforeAll
    static void start() {
        authority = new TestCertificateAuthority(files);
        Issued broker = authority.issue("CN=broker");
        Map<String, String> settings = new HashMap<>(authority.trustSettings());
        settings.putAll(broker.keySettings());
        settings.put("listener.name.mutual.ssl.client.auth", "required");
        settings.put("listener.name.mutual.ssl.principal.mapping.rules", "RULE:^CN=(broker|alice)$/$1/");
        settings.put("listener.name.inline.ssl.keystore.key", broker.keyPem().replaceAll("\\s+", " "));
        settings.put("listener.name.inline.ssl.keystore.certificate.chain", broker.chainPem());
        settings.put("listener.name.jks.ssl.cipher.suites", "TLS_AES_256_GCM_SHA384");
        for (String type : List.of("jks", "pkcs12")) {
            String prefix = "listener.name." + type + ".ssl.keystore.";
            settings.put(prefix + "type", type);
            settings.put(prefix + "location", broker.keyStore(type, "s3cret").toString());
            settings.put(prefix + "password", "s3cret");
        }
        settings.put(
                "listener.name.renewed.ssl.keystore.location",
                broker.writeTo(files.resolve("renewed")).toString());
        settings.put(
                "listener.name.misnamed.ssl.keystore.location",
                authority
                        .issueForHost("CN=broker", "elsewhere.invalid")
                        .pemFile()
                        .toString());
        cluster = SecurityFixture.planned(
                1,
                settings,
                "MUTUAL:SSL",
                "INLINE:SSL",
                "JKS:SSL",
                "PKCS12:SSL",
                "RENEWED:SSL",
                "MOVED:SSL",
                "MISNAMED:SSL");
        cluster.startAll();
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"INLINE", "JKS", "PKCS12"})
    void megabytesComeBackAsTheyWereWritten(String listener) {
        List<String> values =
                IntStream.range(0, 30).mapToObj(i -> (i + ";").repeat(40_000)).toList();
        trusting(listener).write(listener, 0, values);

        assertThat(trusting(listener).read(listener, 0)).isEqualTo(values);
    }

    @Test
    void onlyAValidCertificateOfOurAuthorityIsLetIn() {
        assertLetIn(showing(authority.issue("CN=alice")));
        assertRefused(showing(authority.issueExpired("CN=alice"))).isInstanceOf(SslAuthenticationException.class);
        assertRefused(showing(new TestCertificateAuthority(files).issue("CN=alice")))
                .isInstanceOf(SslAuthenticationException.class);
        assertRefused(trusting("MUTUAL")).isInstanceOf(SslAuthenticationException.class);
    }

    @Test
    void aBrokerRefusesACertificateForAnotherHost() {
        Vertx vertx = Vertx.vertx();
        try {
            var misnamed = new Endpoint("MISNAMED", "127.0.0.1", SecurityFixture.port(cluster, "MISNAMED"), (short) 1);
            Map<String, String> settings = new HashMap<>(cluster.plan().settings(1));
            assertThatThrownBy(() -> SecuredClusterTest.ask(vertx, settings, misnamed))
                    .hasStackTraceContaining("No subject alternative names matching");

            settings.put("ssl.endpoint.identification.algorithm", "");
            assertThat(SecuredClusterTest.ask(vertx, settings, misnamed).brokers())
                    .hasSize(1);
        } finally {
            vertx.close().await();
        }
    }

    @Test
    void plaintextIsNotServed() {
        try (var client = new WireClient(SecurityFixture.port(cluster, "INLINE"))) {
            assertThatThrownBy(() -> client.send(Apis.METADATA, 1, new MetadataRequestData()))
                    .isInstanceOf(RuntimeException.class);
        }
    }

    @Test
    void aReplacedFileComesIntoForceByItself() {
        authority.issue("CN=renewed").writeTo(files.resolve("renewed"));

        await().atMost(Clients.TIMEOUT).until(() -> subjectOn("RENEWED").equals("CN=renewed"));
    }

    @Test
    void aDynamicLocationIsInForceWithTheResponseUnlessItIsUnusable() throws Exception {
        try (Admin admin = trusting("MOVED").admin()) {
            move(admin, authority.issue("CN=moved").pemFile());
            assertThat(subjectOn("MOVED")).isEqualTo("CN=moved");

            assertThatThrownBy(() -> move(admin, authority.authorityFile()))
                    .hasCauseInstanceOf(InvalidRequestException.class)
                    .hasMessageContaining("no PKCS#8 private key");
            assertThat(subjectOn("MOVED")).isEqualTo("CN=moved");
        }
    }

    private static void move(Admin admin, Path file) throws Exception {
        var entry = new ConfigEntry("listener.name.moved.ssl.keystore.location", file.toString());
        admin.incrementalAlterConfigs(Map.of(
                        new ConfigResource(ConfigResource.Type.BROKER, "1"),
                        List.of(new AlterConfigOp(entry, AlterConfigOp.OpType.SET))))
                .all()
                .get();
    }

    private static String subjectOn(String listener) throws IOException {
        try (var socket = (SSLSocket) authority
                .clientContext()
                .getSocketFactory()
                .createSocket("127.0.0.1", SecurityFixture.port(cluster, listener))) {
            return socket.getSession().getPeerPrincipal().getName();
        }
    }

    private static Clients trusting(String listener) {
        return SecurityFixture.clients(cluster, listener, SSL, authority.trustSettings());
    }

    private static Clients showing(Issued certificate) {
        return SecurityFixture.clients(cluster, "MUTUAL", SSL, authority.trustSettings(), certificate.keySettings());
    }
}
