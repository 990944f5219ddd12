package dev.klamm.security.sasl;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.klamm.config.BrokerConfig;
import dev.klamm.security.sasl.Jwks.KeysPendingException;
import dev.klamm.testing.Clients;
import dev.klamm.testing.TestCertificateAuthority;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.KeyCertOptions;
import java.nio.file.Path;
import java.security.Key;
import java.util.ArrayList;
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
    private volatile long timerDelayMs;
    private volatile Runnable timerTask;

    @BeforeEach
    void start(@TempDir Path files) throws Exception {
        key = EcJwkGenerator.generateJwk(EllipticCurves.P256);
        key.setKeyId("the-key");
        var authority = new TestCertificateAuthority(files);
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
        jwks = new Jwks(
                config.forListener("SASL_PLAINTEXT").forMechanism("OAUTHBEARER"), nanos::get, (delayMs, task) -> {
                    timerDelayMs = delayMs;
                    timerTask = task;
                });
    }

    @AfterEach
    void stop() {
        vertx.close().await();
    }

    @Test
    void theFirstLoginsShareOneFetchFromAProviderWhoseAuthorityIsGivenInline() throws Exception {
        KeysPendingException first = catchThrowableOfType(KeysPendingException.class, () -> resolve("the-key"));
        KeysPendingException second = catchThrowableOfType(KeysPendingException.class, () -> resolve("the-key"));
        fetchAnswering(200, new JsonWebKeySet(key).toJson());

        assertThat(first.until).isCompleted();
        assertThat(second.until).isCompleted();
        assertThat(resolve("the-key")).isEqualTo(key.getKey());
    }

    @Test
    void aFailedRefreshIsRetriedWithBackoffAndTheKeysHold() throws Exception {
        learnTheKey();
        List<Long> delays = new ArrayList<>();
        for (int failures = 0; failures < 9; failures++) {
            fetchAnswering(failures % 2 == 0 ? 503 : 200, "{\"keys\": 1}");
            delays.add(timerDelayMs);
        }
        assertThat(delays).containsExactly(100L, 200L, 400L, 800L, 1600L, 3200L, 6400L, 10_000L, 10_000L);
        assertThat(resolve("the-key")).isEqualTo(key.getKey());

        fetchAnswering(200, "{\"keys\": []}");
        assertThat(timerDelayMs).isEqualTo(3_600_000);
        assertThatThrownBy(() -> resolve("the-key")).isInstanceOf(UnresolvableKeyException.class);
    }

    @Test
    void aKnownKeyDoesNotWaitForARefresh() throws Exception {
        learnTheKey();
        Future<?> refresh = fireTimer();
        HttpServerRequest held = nextRequest();

        assertThat(resolve("the-key")).isEqualTo(key.getKey());
        KeysPendingException unknown = catchThrowableOfType(KeysPendingException.class, () -> resolve("another"));
        assertThat(unknown.until).isNotDone();

        held.response().setStatusCode(503).end();
        refresh.get();
        assertThat(unknown.until).isCompleted();
    }

    @Test
    void unknownKeyIdsCauseOneFetchInFiveSeconds() throws Exception {
        learnTheKey();
        nanos.addAndGet(TimeUnit.MILLISECONDS.toNanos(Jwks.LEAST_PAUSE_MS) - 1);
        assertThatThrownBy(() -> resolve("made-up")).isInstanceOf(UnresolvableKeyException.class);
        assertThat(timerDelayMs).isEqualTo(3_600_000);

        nanos.incrementAndGet();
        assertThatThrownBy(() -> resolve("made-up")).isInstanceOf(KeysPendingException.class);
        assertThat(timerDelayMs).isOne();
    }

    private void learnTheKey() throws Exception {
        assertThatThrownBy(() -> resolve("the-key")).isInstanceOf(KeysPendingException.class);
        fetchAnswering(200, new JsonWebKeySet(key).toJson());
    }

    private void fetchAnswering(int status, String body) throws Exception {
        Future<?> fetch = fireTimer();
        nextRequest().response().setStatusCode(status).end(body);
        fetch.get();
    }

    private Future<?> fireTimer() {
        nanos.addAndGet(TimeUnit.MILLISECONDS.toNanos(timerDelayMs));
        var task = new FutureTask<>(timerTask, true);
        new Thread(task).start();
        return task;
    }

    private Key resolve(String keyId) throws UnresolvableKeyException {
        var token = new JsonWebSignature();
        token.setKeyIdHeaderValue(keyId);
        token.setAlgorithmHeaderValue("ES256");
        return jwks.resolveKey(token, List.of());
    }

    private HttpServerRequest nextRequest() throws InterruptedException {
        HttpServerRequest request = requests.poll(Clients.TIMEOUT.toMillis(), TimeUnit.MILLISECONDS);
        assertThat(request).isNotNull();
        return request;
    }
}
