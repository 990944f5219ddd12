package dev.klamm.dashboard;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.klamm.testing.Clients;
import io.vertx.core.json.JsonObject;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Objects;
import org.awaitility.core.ThrowingRunnable;
import org.jspecify.annotations.Nullable;

/** Calls one broker's HTTP API, and checks every response against openapi.json. */
final class DashboardClient {
    private static final HttpClient HTTP = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .build();

    record Answer(int status, JsonObject json, HttpResponse<String> raw) {
        JsonObject ok() {
            assertThat(status).as(raw.body()).isBetween(200, 204);
            return json;
        }

        /** The status and the code. */
        String refusal() {
            assertThat(status).as(raw.body()).isGreaterThanOrEqualTo(400);
            return status + " " + json.getJsonObject("error").getString("code");
        }

        String cause() {
            return json.getJsonObject("error").getString("cause");
        }
    }

    private final URI base;
    private final String[] headers;

    DashboardClient(URI base, String... headers) {
        this.base = base;
        this.headers = headers;
    }

    DashboardClient with(String... otherHeaders) {
        return new DashboardClient(base, otherHeaders);
    }

    DashboardClient as(String nameAndPassword) {
        return with("Authorization", "Basic " + Base64.getEncoder().encodeToString(nameAndPassword.getBytes(UTF_8)));
    }

    JsonObject get(String path) {
        return send("GET", path, null).ok();
    }

    List<JsonObject> items(String path) {
        return objects(get(path), "items");
    }

    JsonObject post(String path, Object body) {
        return send("POST", path, body).ok();
    }

    /** A body that is a string may have single quotes for double ones. */
    Answer send(String method, String path, @Nullable Object body) {
        String text = body instanceof String quoted ? quoted.replace('\'', '"') : Objects.toString(body, null);
        HttpResponse<String> response = raw(method, "/api/v1" + path, text);
        JsonObject json = response.body().isEmpty() ? new JsonObject() : new JsonObject(response.body());
        OpenApiContract.check(method, path, response.statusCode(), json);
        return new Answer(response.statusCode(), json, response);
    }

    HttpResponse<String> raw(String method, String path, @Nullable String body) {
        var request = HttpRequest.newBuilder(URI.create(base + path))
                .timeout(Clients.TIMEOUT)
                .method(
                        method,
                        body == null ? HttpRequest.BodyPublishers.noBody() : HttpRequest.BodyPublishers.ofString(body))
                .header("Content-Type", "application/json");
        for (int i = 0; i < headers.length; i += 2) {
            request.setHeader(headers[i], headers[i + 1]);
        }
        return HTTP.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString())
                .join();
    }

    static List<JsonObject> objects(JsonObject parent, String key) {
        return parent.getJsonArray(key).stream().map(JsonObject.class::cast).toList();
    }

    static String encode(String text) {
        return URLEncoder.encode(text, UTF_8);
    }

    static void eventually(ThrowingRunnable assertion) {
        await().atMost(Clients.TIMEOUT)
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(100))
                .untilAsserted(assertion);
    }
}
