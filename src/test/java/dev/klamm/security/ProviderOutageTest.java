package dev.klamm.security;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.klamm.testing.Clients;
import dev.klamm.testing.LocalCluster;
import dev.klamm.testing.TestCertificateAuthority;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.json.JsonObject;
import io.vertx.core.net.KeyCertOptions;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.NewTopic;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Three brokers that log in to each other with OAUTHBEARER. */
@Tag("faults")
class ProviderOutageTest {
    private final Vertx vertx = Vertx.vertx();

    @AfterEach
    void stop() {
        vertx.close().await();
    }

    @Test
    void theControllerAndALeaderFailOverWhileTheProviderIsDown(@TempDir Path files) throws Exception {
        var authority = new TestCertificateAuthority(files);
        var tokenIssuer = new TokenIssuer();
        var keys = KeyCertOptions.wrap(authority.issue("CN=provider").bundle().toKeyManagerFactory());
        HttpServer provider = vertx.createHttpServer(
                        new HttpServerOptions().setSsl(true).setKeyCertOptions(keys))
                .requestHandler(request -> request.response()
                        .end(
                                request.path().equals("/keys")
                                        ? tokenIssuer.jwks()
                                        : JsonObject.of("access_token", tokenIssuer.signed("broker", claims -> {}))
                                                .encode()))
                .listen(0, "127.0.0.1")
                .await();
        String url = "https://127.0.0.1:" + provider.actualPort();
        String own = "listener.name.brokers.oauthbearer.";
        Map<String, String> settings = Map.ofEntries(
                Map.entry("sasl.enabled.mechanisms", "OAUTHBEARER"),
                Map.entry("sasl.oauthbearer.jwks.endpoint.url", url + "/keys"),
                Map.entry("sasl.oauthbearer.token.endpoint.url", url + "/token"),
                Map.entry("sasl.oauthbearer.expected.issuer", TokenIssuer.ISSUER),
                Map.entry("sasl.oauthbearer.expected.audience", TokenIssuer.AUDIENCE),
                Map.entry("ssl.truststore.type", "PEM"),
                Map.entry(
                        own + "ssl.truststore.location",
                        authority.authorityFile().toString()),
                Map.entry(own + "sasl.jaas.config", "x.OAuthBearerLoginModule required clientId=a clientSecret=b;"));

        try (LocalCluster cluster =
                SecurityFixture.planned(3, settings, "BROKERS:SASL_PLAINTEXT", "CLIENTS:PLAINTEXT")) {
            cluster.startAll();
            int controller = cluster.broker(1).metadata().controllerId();
            int second = controller % 3 + 1;
            int third = second % 3 + 1;
            String listeners = cluster.plan().settings(second).get("listeners");
            var clients = new Clients(listeners.replaceFirst(".*CLIENTS://", ""));
            clients.createTopic(new NewTopic("orders", Map.of(0, List.of(controller, second, third))));
            clients.write("orders", 0, List.of("before"));

            provider.close().await();
            cluster.broker(controller).closeWithoutHandover();
            await().atMost(Clients.TIMEOUT)
                    .until(() -> List.of(second, third)
                            .contains(cluster.broker(second).metadata().controllerId()));
            clients.write("orders", 0, List.of("after"));

            assertThat(clients.read("orders", 0)).containsExactly("before", "after");
        }
    }
}
