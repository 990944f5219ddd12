package dev.klamm.security;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.protocol.Apis;
import dev.klamm.testing.LocalCluster;
import dev.klamm.testing.TestCertificateAuthority;
import dev.klamm.testing.WireClient;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import org.apache.kafka.common.message.ApiVersionsRequestData;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A cluster whose only authentication is client certificates. */
class MutualTlsTest {
    private static TestCertificateAuthority authority;
    private static LocalCluster cluster;

    @BeforeAll
    static void start(@TempDir Path files) {
        authority = new TestCertificateAuthority(files);
        Map<String, String> settings = new HashMap<>(authority.trustSettings());
        settings.putAll(authority.issue("CN=broker").keySettings());
        settings.put("ssl.client.auth", "required");
        settings.put("ssl.principal.mapping.rules", "RULE:^CN=(broker|alice)$/$1/");
        cluster = SecurityFixture.planned(1, settings, "MUTUAL:SSL");
        cluster.startAll();
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    @Test
    void theDashboardOnLoopbackDoesNotBypassClientCertificates() throws IOException {
        var topics = (HttpURLConnection)
                cluster.broker(1).dashboard().resolve("/api/v1/topics").toURL().openConnection(Proxy.NO_PROXY);
        try {
            assertThat(topics.getResponseCode()).isEqualTo(403);
        } finally {
            topics.disconnect();
        }
    }

    /**
     * A reconnecting client may resume its TLS session, and then sends no certificate. It must not become anonymous.
     */
    @ParameterizedTest
    @ValueSource(strings = {"TLSv1.2", "TLSv1.3"})
    void aReconnectingClientKeepsItsSubject(String protocol) throws IOException {
        SSLContext mapped = authority.clientContext(authority.issue("CN=alice"));
        SSLContext unmapped = authority.clientContext(authority.issue("CN=bob"));
        for (int visit = 0; visit < 3; visit++) {
            assertThat(isAnswered(mapped, protocol)).isTrue();
            assertThat(isAnswered(unmapped, protocol)).isFalse();
        }
    }

    private static boolean isAnswered(SSLContext client, String protocol) throws IOException {
        try (var socket = (SSLSocket)
                client.getSocketFactory().createSocket("127.0.0.1", SecurityFixture.port(cluster, "MUTUAL"))) {
            socket.setEnabledProtocols(new String[] {protocol});
            socket.startHandshake();
            socket.getOutputStream().write(WireClient.frame(Apis.API_VERSIONS, 0, 1, new ApiVersionsRequestData()));
            return socket.getInputStream().read() >= 0;
        }
    }
}
