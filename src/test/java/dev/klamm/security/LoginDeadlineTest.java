package dev.klamm.security;

import static dev.klamm.protocol.Apis.SASL_AUTHENTICATE;
import static dev.klamm.protocol.Apis.SASL_HANDSHAKE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.klamm.protocol.Apis;
import dev.klamm.testing.LocalCluster;
import dev.klamm.testing.TestCertificateAuthority;
import dev.klamm.testing.WireClient;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import javax.net.ssl.SSLSocket;
import org.apache.kafka.common.message.ApiVersionsRequestData;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.SaslAuthenticateRequestData;
import org.apache.kafka.common.message.SaslHandshakeRequestData;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LoginDeadlineTest {
    @Test
    void onlyConnectionsThatHaveAuthenticatedOutlastTheDeadline(@TempDir Path files) throws Exception {
        var authority = new TestCertificateAuthority(files);
        var settings = new HashMap<>(authority.issue("CN=broker").keySettings());
        settings.put("connection.authentication.timeout.ms", "2000");
        settings.put("sasl.enabled.mechanisms", "PLAIN");
        settings.put("listener.name.sasl.plain.sasl.jaas.config", SecurityFixture.PLAIN + "user_alice=\"s3cret\";");
        try (LocalCluster cluster =
                SecurityFixture.planned(1, settings, "IN:PLAINTEXT", "SASL:SASL_PLAINTEXT", "TLS:SSL")) {
            cluster.startAll();
            int sasl = SecurityFixture.port(cluster, "SASL");
            int tls = SecurityFixture.port(cluster, "TLS");
            try (var encrypted =
                    (SSLSocket) authority.clientContext().getSocketFactory().createSocket("127.0.0.1", tls)) {
                encrypted.startHandshake();
                try (WireClient plaintext = new WireClient(SecurityFixture.port(cluster, "IN"));
                        WireClient loggedIn = logIn(new WireClient(sasl));
                        WireClient loggedInTwice = logIn(logIn(new WireClient(sasl)));
                        WireClient reauthenticating = handshake(logIn(new WireClient(sasl)));
                        WireClient halfway = handshake(new WireClient(sasl));
                        WireClient noTls = new WireClient(tls);
                        WireClient greeting = new WireClient(sasl)) {
                    await().pollInterval(Duration.ofMillis(20)).until(() -> !answersApiVersions(greeting));

                    assertThat(reauthenticating.isClosedByBroker()).isTrue();
                    assertThat(halfway.isClosedByBroker()).isTrue();
                    // It may be sent a TLS alert first.
                    await().pollInterval(Duration.ofMillis(1)).until(noTls::isClosedByBroker);
                    assertThat(answersApiVersions(plaintext)).isTrue();
                    assertThat(loggedIn.send(Apis.METADATA, new MetadataRequestData())
                                    .brokers())
                            .hasSize(1);
                    assertThat(answersApiVersions(loggedInTwice)).isTrue();
                    encrypted
                            .getOutputStream()
                            .write(WireClient.frame(Apis.API_VERSIONS, 0, 0, new ApiVersionsRequestData()));
                    assertThat(encrypted.getInputStream().read()).isZero();
                }
            }
        }
    }

    private static boolean answersApiVersions(WireClient client) {
        try {
            return client.send(Apis.API_VERSIONS, 0, new ApiVersionsRequestData())
                            .errorCode()
                    == 0;
        } catch (UncheckedIOException closed) {
            return false;
        }
    }

    private static WireClient handshake(WireClient client) {
        client.send(SASL_HANDSHAKE, new SaslHandshakeRequestData().setMechanism("PLAIN"));
        return client;
    }

    private static WireClient logIn(WireClient client) {
        var token = new SaslAuthenticateRequestData().setAuthBytes("\0alice\0s3cret".getBytes(UTF_8));
        assertThat(handshake(client).send(SASL_AUTHENTICATE, token).errorCode()).isZero();
        return client;
    }
}
