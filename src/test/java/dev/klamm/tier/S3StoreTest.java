package dev.klamm.tier;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

import dev.klamm.config.BrokerConfig;
import dev.klamm.testing.Clients;
import dev.klamm.testing.Ports;
import dev.klamm.testing.TestCertificateAuthority;
import io.vertx.core.Handler;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.KeyCertOptions;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Against servers on loopback that misbehave. */
class S3StoreTest {
    private final Vertx vertx = Vertx.vertx();
    private final Properties propertiesBefore =
            (Properties) System.getProperties().clone();
    private final List<String> seen = new CopyOnWriteArrayList<>();
    private SSLContext tlsBefore;

    @BeforeEach
    void giveTheSdkCredentials() throws Exception {
        tlsBefore = SSLContext.getDefault();
        System.setProperty("aws.accessKeyId", "test-key");
        System.setProperty("aws.secretAccessKey", "test-secret");
        System.setProperty("aws.disableEc2Metadata", "true");
        System.setProperty("http.nonProxyHosts", "127.0.0.1");
    }

    @AfterEach
    void stop() {
        vertx.close().await();
        System.setProperties(propertiesBefore);
        SSLContext.setDefault(tlsBefore);
    }

    @ParameterizedTest
    @ValueSource(strings = {"http", "https"})
    void anUploadThatTheServerStopsReadingFailsAtItsDeadline(String scheme, @TempDir Path files) throws Exception {
        var options =
                new HttpServerOptions().setHandle100ContinueAutomatically(true).setReceiveBufferSize(4096);
        if (scheme.equals("https")) {
            var authority = new TestCertificateAuthority(files);
            var keys = authority.issue("CN=store").bundle().toKeyManagerFactory();
            options.setSsl(true).setKeyCertOptions(KeyCertOptions.wrap(keys));
            SSLContext.setDefault(authority.clientContext());
        }
        int port = serve(options, HttpServerRequest::pause);

        try (ObjectStore store = open(scheme + "://127.0.0.1:" + port, Duration.ofSeconds(2))) {
            assertTimeoutPreemptively(
                    Clients.TIMEOUT,
                    () -> assertThatThrownBy(() -> store.put("segment", new byte[8 << 20]))
                            .isExactlyInstanceOf(IOException.class)
                            .hasMessageContainingAll("s3://bucket/segment", "2000 millis"));
        }
    }

    @Test
    void objectsAreDeletedWithoutTheRightToListUnfinishedUploads() throws IOException {
        int port = serve(new HttpServerOptions(), request -> {
            if (request.method().equals(HttpMethod.DELETE)) {
                seen.add(request.path());
                request.response().setStatusCode(204).end();
            } else if (request.params().contains("uploads")) {
                request.response().setStatusCode(403).end("<Error><Code>AccessDenied</Code></Error>");
            } else {
                request.response()
                        .end("<ListBucketResult><Contents><Key>topic/old</Key></Contents></ListBucketResult>");
            }
        });

        try (ObjectStore store = open("http://127.0.0.1:" + port, Clients.TIMEOUT)) {
            assertThat(store.deleteIf("topic/", key -> true)).isEqualTo(1);
        }
        assertThat(seen).containsExactly("/bucket/topic/old");
    }

    @Test
    void requestsGoThroughTheConfiguredProxy() throws IOException {
        int proxyPort = serve(new HttpServerOptions(), request -> {
            seen.add(request.uri() + " " + request.getHeader("Proxy-Authorization"));
            request.response().setStatusCode(204).end();
        });
        System.setProperty("http.nonProxyHosts", "localhost");
        System.setProperty("http.proxyHost", "127.0.0.1");
        System.setProperty("http.proxyPort", Integer.toString(proxyPort));
        System.setProperty("http.proxyUser", "a");
        System.setProperty("http.proxyPassword", "b");
        String endpoint = "http://127.0.0.1:" + Ports.free();

        try (ObjectStore store = open(endpoint, Clients.TIMEOUT)) {
            store.delete("old");
        }
        assertThat(seen).containsExactly(endpoint + "/bucket/old Basic YTpi");
    }

    private int serve(HttpServerOptions options, Handler<HttpServerRequest> handler) {
        return vertx.createHttpServer(options)
                .requestHandler(handler)
                .listen(0, "127.0.0.1")
                .await()
                .actualPort();
    }

    private static ObjectStore open(String endpoint, Duration requestTimeout) throws IOException {
        BrokerConfig config = BrokerConfig.of(
                Map.of("remote.log.storage.s3.endpoint", endpoint, "remote.log.storage.s3.path.style", "true"));
        return S3Store.open("bucket", "", config, requestTimeout);
    }
}
