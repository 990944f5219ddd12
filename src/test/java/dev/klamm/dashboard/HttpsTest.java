package dev.klamm.dashboard;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.klamm.config.StartupException;
import dev.klamm.testing.LocalCluster;
import dev.klamm.testing.TestCertificateAuthority;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HttpsTest {
    @Test
    void theDashboardServesItsOwnCertificateAndTakesARenewedOne(@TempDir Path directory) throws Exception {
        var authority = new TestCertificateAuthority(directory);
        Path key = authority.issue("CN=first").pemFile();
        Map<String, String> settings = Map.of(
                "dashboard.tls", "true",
                "dashboard.password", "open sesame",
                "listener.name.dashboard.ssl.keystore.type", "PEM",
                "listener.name.dashboard.ssl.keystore.location", key.toString());
        try (var cluster = LocalCluster.start(1, settings)) {
            var login = HttpRequest.newBuilder(cluster.broker(1).dashboard().resolve("/api/v1/session"))
                    .header("Content-Type", "application/json")
                    .POST(HttpRequest.BodyPublishers.ofString("{\"username\":\"admin\",\"password\":\"open sesame\"}"))
                    .build();

            HttpResponse<String> answer = send(authority, login);
            assertThat(subjectOf(answer)).isEqualTo("CN=first");
            assertThat(answer.headers().firstValue("Set-Cookie").orElseThrow()).contains("Secure");

            authority.issue("CN=second").writeTo(key);
            DashboardClient.eventually(
                    () -> assertThat(subjectOf(send(authority, login))).isEqualTo("CN=second"));
        }
    }

    @Test
    void withNoKeyTheBrokerDoesNotStart() {
        try (var cluster = LocalCluster.planned(1, Map.of("dashboard.tls", "true"))) {
            assertThatThrownBy(() -> cluster.startBroker(1))
                    .isInstanceOf(StartupException.class)
                    .hasMessageContaining("ssl.keystore");
        }
    }

    private static HttpResponse<String> send(TestCertificateAuthority authority, HttpRequest request) throws Exception {
        return HttpClient.newBuilder()
                .sslContext(authority.clientContext())
                .proxy(HttpClient.Builder.NO_PROXY)
                .build()
                .send(request, HttpResponse.BodyHandlers.ofString());
    }

    private static String subjectOf(HttpResponse<?> answer) throws IOException {
        return answer.sslSession().orElseThrow().getPeerPrincipal().getName();
    }
}
