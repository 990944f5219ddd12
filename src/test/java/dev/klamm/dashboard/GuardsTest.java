package dev.klamm.dashboard;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.klamm.http.Route;
import dev.klamm.http.RouteAccess;
import dev.klamm.testing.Clients;
import dev.klamm.testing.LocalCluster;
import io.vertx.core.Future;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Access control, on one broker that is started with different settings. */
class GuardsTest {
    private static final Set<String> OPEN =
            Set.of("GET /openapi.json", "GET /session", "POST /session", "DELETE /session");
    private static final Set<String> POSTS_THAT_CHANGE_NOTHING =
            Set.of("POST /topics/{topic}/records/read", "POST /group/reset-preview", "POST /plans/preview");

    private static LocalCluster cluster;
    private static URI base;
    private static DashboardClient anonymous;
    private static DashboardClient admin;

    @BeforeAll
    static void start() {
        cluster = LocalCluster.start(
                1,
                Map.of(
                        "dashboard.password",
                        "s3:cret",
                        "dashboard.read.only",
                        "true",
                        "dashboard.allowed.hosts",
                        "Klamm.example"));
        base = cluster.broker(1).dashboard();
        anonymous = new DashboardClient(base);
        admin = anonymous.as("admin:s3:cret");
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    @Test
    void everyOperationOfTheContractIsServedAndGuarded() {
        for (String operation : OpenApiContract.operations().keySet()) {
            if (!OPEN.contains(operation)) {
                String[] call = operation.replaceAll("\\{\\w+}", "1").split(" ", 2);
                assertThat(anonymous.send(call[0], call[1], null).refusal())
                        .as(operation)
                        .isEqualTo("401 login_needed");
                boolean changes = !call[0].equals("GET") && !POSTS_THAT_CHANGE_NOTHING.contains(operation);
                assertThat(admin.send(call[0], call[1], null).json().encode().contains("read_only"))
                        .as(operation)
                        .isEqualTo(changes);
            }
        }
        assertThat(anonymous.send("POST", "/topics", "x".repeat(20 << 20)).refusal())
                .isEqualTo("401 login_needed");
        assertThat(anonymous.get("/openapi.json")).isEqualTo(OpenApiContract.DOCUMENT);
        assertThat(admin.send("GET", "/nothing", null).refusal()).isEqualTo("404 not_found");
        assertThat(admin.send("PUT", "/topics", "{}").refusal()).isEqualTo("405 method_not_allowed");
    }

    @Test
    void aRouteThatTheContractLacksIsNotServed() {
        Route undescribed = Route.get("/colours", RouteAccess.OPEN, call -> Future.succeededFuture());
        assertThatThrownBy(() -> DashboardApi.requireDescribed(List.of(undescribed), OpenApiContract.DOCUMENT))
                .hasMessageContaining("/colours");
    }

    @Test
    void aLoginLastsUntilItIsEnded() {
        assertThat(anonymous.get("/session").getString("access")).isEqualTo("loginNeeded");
        assertThat(anonymous
                        .send("POST", "/session", "{'username':'admin','password':'s3'}")
                        .refusal())
                .isEqualTo("401 wrong_login");
        assertThat(anonymous.as("root:s3:cret").send("GET", "/cluster", null).refusal())
                .isEqualTo("401 wrong_login");

        String cookie = anonymous
                .send("POST", "/session", "{'username':'admin','password':'s3:cret'}")
                .raw()
                .headers()
                .firstValue("Set-Cookie")
                .orElseThrow();

        assertThat(cookie)
                .startsWith("klamm-session-1=")
                .containsIgnoringCase("HttpOnly")
                .contains("SameSite=Strict");
        DashboardClient browser = anonymous.with("Cookie", cookie.split(";", 2)[0]);
        assertThat(browser.get("/cluster").getJsonObject("brokers").getInteger("up"))
                .isEqualTo(1);
        browser.send("DELETE", "/session", null).ok();
        assertThat(browser.send("GET", "/cluster", null).refusal()).isEqualTo("401 login_needed");
    }

    @Test
    void otherOriginsAndOtherNamesAreRefused() throws IOException {
        for (String origin : List.of("http://other.example", "null", "http://127.0.0.1:1")) {
            assertThat(anonymous
                            .with("Origin", origin)
                            .send("GET", "/session", null)
                            .refusal())
                    .isEqualTo("403 foreign_origin");
        }
        assertThat(anonymous
                        .with("Sec-Fetch-Site", "same-site")
                        .send("GET", "/session", null)
                        .refusal())
                .isEqualTo("403 foreign_origin");
        anonymous.with("Origin", base.toString()).get("/session");
        assertThat(anonymous
                        .with("Content-Type", "text/plain")
                        .send("POST", "/session", "{}")
                        .refusal())
                .isEqualTo("415 unsupported_media_type");
        assertThat(anonymous.send("POST", "/session", "x".repeat(5000)).refusal())
                .isEqualTo("413 too_large");

        assertThat(ask("/", "other.example")).startsWith("HTTP/1.1 403").contains("foreign_host");
        assertThat(ask("/api/v1/session", "localhost.other.example:80")).contains("foreign_host");
        assertThat(ask("/api/v1/session", "klamm.example:8080")).startsWith("HTTP/1.1 200");
        assertThat(ask("/api/v1/session", "[::1]:8080")).startsWith("HTTP/1.1 200");
        assertThat(ask("/health/live", "other.example")).startsWith("HTTP/1.1 200");
    }

    @Test
    void pagesComeFromTheJarUnderAStrictPolicy() throws IOException {
        HttpResponse<String> page = anonymous.raw("GET", "/", null);
        assertThat(page.headers().firstValue("Content-Security-Policy").orElseThrow())
                .contains("default-src 'none'")
                .doesNotContain("unsafe");
        assertThat(page.body()).containsIgnoringCase("<!doctype html>");
        assertThat(anonymous
                        .with("If-None-Match", page.headers().firstValue("ETag").orElseThrow())
                        .raw("GET", "/", null)
                        .statusCode())
                .isEqualTo(304);
        assertThat(anonymous.raw("GET", "/vendor/uplot/uPlot.esm.js", null).body())
                .contains("uPlot");
        for (String path : List.of("/../openapi.json", "/%2e%2e/openapi.json", "/..%2fopenapi.json", "/missing.js")) {
            assertThat(ask(path, "localhost")).startsWith("HTTP/1.1 404").contains("not_found");
        }
        assertThat(ask("/api/v1/session?x=%zz", "localhost")).doesNotContain("internal");
        assertThat(ask("/%zz", "localhost")).startsWith("HTTP/1.1 400").contains("bad_request");
    }

    @Test
    void beyondLoopbackItNeedsALoginOrTheOptOut() {
        try (LocalCluster exposed = LocalCluster.start(1, Map.of("dashboard.host", "0.0.0.0"))) {
            var api = new DashboardClient(exposed.broker(1).dashboard());
            assertThat(api.send("GET", "/topics", null).refusal()).isEqualTo("403 login_not_configured");
            assertThat(api.get("/session").getString("access")).isEqualTo("refused");
            assertThat(api.raw("GET", "/metrics", null).statusCode()).isEqualTo(200);

            exposed.plan().settings(1).put("dashboard.allow.anonymous", "true");
            api = new DashboardClient(exposed.restart(1).dashboard());
            assertThat(api.items("/topics")).isEmpty();

            List<String> refusals = new ArrayList<>();
            for (int i = 0; i < 11; i++) {
                refusals.add(api.send("POST", "/session", "{'username':'admin','password':''}")
                        .refusal());
            }
            assertThat(refusals).startsWith("401 wrong_login").endsWith("429 too_many_requests");
        }
    }

    /** The JDK's client sends neither a Host of our choice nor an odd path. */
    private static String ask(String path, String host) throws IOException {
        try (var socket = new Socket(base.getHost(), base.getPort())) {
            socket.setSoTimeout((int) Clients.TIMEOUT.toMillis());
            socket.getOutputStream()
                    .write(("GET " + path + " HTTP/1.1\r\nHost: " + host + "\r\nConnection: close\r\n\r\n")
                            .getBytes(UTF_8));
            return new String(socket.getInputStream().readAllBytes(), UTF_8);
        }
    }
}
