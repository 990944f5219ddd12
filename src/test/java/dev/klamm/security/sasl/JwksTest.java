package dev.klamm.security.sasl;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.klamm.config.BrokerConfig;
import dev.klamm.testing.Certificates;
import dev.klamm.testing.Clients;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.KeyCertOptions;
import java.nio.file.Path;
import java.security.Key;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jose4j.jwk.EcJwkGenerator;
import org.jose4j.jwk.JsonWebKey;
import org.jose4j.jwk.JsonWebKeySet;
import org.jose4j.jws.JsonWebSignature;
import org.jose4j.keys.EllipticCurves;
import org.jose4j.lang.UnresolvableKeyException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JwksTest {
    private final Vertx vertx = Vertx.vertx();
    private final BlockingQueue<HttpServerRequest> requests = new LinkedBlockingQueue<>();
    private final AtomicLong nanos = new AtomicLong();
    private JsonWebKey key;
    private Jwks jwks;

    @BeforeEach
    void start(@TempDir Path files) throws Exception {
        key = EcJwkGenerator.generateJwk(EllipticCurves.P256);
        key.setKeyId("the-key");
        var authority = new Certificates(files);
        var certificate = authority.issue("CN=provider").bundle().toKeyManagerFactory();
        int port = vertx.createHttpServer(
                        new HttpServerOptions().setSsl(true).setKeyCertOptions(KeyCertOptions.wrap(certificate)))
                .requestHandler(requests::add)
                .listen(0, "127.0.0.1")
                .await()
                .actualPort();
        BrokerConfig config = BrokerConfig.of(Map.of(
                "listeners",
                "SASL_PLAINTEXT://127.0.0.1:0",
                "sasl.oauthbearer.jwks.endpoint.url",
                "https://127.0.0.1:" + port + "/keys",
                "listener.name.sasl_plaintext.oauthbearer.ssl.truststore.certificates",
                authority.authorityPem()));
        jwks = new Jwks(config.forListener("SASL_PLAINTEXT").forMechanism("OAUTHBEARER"), nanos::get);
    }

    @AfterEach
    void stop() {
        vertx.close().await();
    }

    @Test
    void theProvidersAuthorityMayBeGivenInline() throws Exception {
        Future<Key> login = logIn();
        nextRequest().response().end(new JsonWebKeySet(key).toJson());

        assertThat(login.get()).isEqualTo(key.getKey());
    }

    @Test
    void onlyOneLoginWaitsForAProviderThatHasFailed() throws Exception {
        Future<Key> first = logIn();
        nextRequest().response().setStatusCode(503).end();
        assertThatThrownBy(first::get).hasCauseInstanceOf(UnresolvableKeyException.class);

        nanos.addAndGet(Jwks.LEAST_PAUSE_NANOS);
        Future<Key> waiting = logIn();
        HttpServerRequest held = nextRequest();
        assertThatThrownBy(logIn()::get).hasCauseInstanceOf(UnresolvableKeyException.class);

        held.response().end(new JsonWebKeySet(key).toJson());
        assertThat(waiting.get()).isEqualTo(key.getKey());
    }

    private Future<Key> logIn() {
        var token = new JsonWebSignature();
        token.setKeyIdHeaderValue(key.getKeyId());
        token.setAlgorithmHeaderValue("ES256");
        var login = new FutureTask<>(() -> jwks.resolveKey(token, List.of()));
        new Thread(login).start();
        return login;
    }

    private HttpServerRequest nextRequest() throws InterruptedException {
        HttpServerRequest request = requests.poll(Clients.PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
        assertThat(request).isNotNull();
        return request;
    }
}
