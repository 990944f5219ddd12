package dev.klamm.dashboard;

import static java.util.Objects.requireNonNull;

import dev.klamm.dashboard.resources.Problem;
import dev.klamm.http.ApiFormat;
import dev.klamm.http.ApiRouter;
import dev.klamm.http.HttpAccessControl;
import dev.klamm.http.Route;
import dev.klamm.http.RouteAccess;
import dev.klamm.loop.WorkerPool;
import dev.klamm.metrics.ScrapeScope;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.json.JsonObject;
import io.vertx.ext.web.Router;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** What the dashboard serves besides health checks and scrapes: its API, that API's description, and the pages. */
public final class DashboardApi {
    public static final ApiFormat FORMAT =
            new ApiFormat("/api/v1", "application/json", httpError -> new ErrorBody(Problem.of(httpError)));

    private static final Map<String, String> HEADERS = Map.of(
            "Content-Security-Policy",
            "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self';"
                    + " base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
            "X-Content-Type-Options",
            "nosniff",
            "Referrer-Policy",
            "same-origin",
            "Cross-Origin-Opener-Policy",
            "same-origin",
            "Cross-Origin-Resource-Policy",
            "same-origin",
            "Cache-Control",
            "no-store");

    private record ErrorBody(Problem error) {}

    private final HttpAccessControl accessControl;
    private final Router router;

    /** Blocks. {@code onChange} runs after each route that changes something, before its response is sent. */
    public DashboardApi(
            Vertx vertx, HttpAccessControl accessControl, List<Route> resources, WorkerPool workers, Runnable onChange)
            throws IOException {
        this.accessControl = accessControl;
        Buffer contract = Buffer.buffer(requireNonNull(StaticFiles.read("/dashboard/openapi.json")));
        List<Route> routes = new ArrayList<>(resources);
        routes.add(Route.get("/openapi.json", RouteAccess.OPEN, call -> Future.succeededFuture(contract)));
        requireDescribed(routes, contract.toJsonObject());
        router = new ApiRouter(vertx, FORMAT, accessControl, routes, workers, onChange).router();
        router.getWithRegex("(?!/api/).*").method(HttpMethod.HEAD).handler(new StaticFiles(workers)::serve);
    }

    /** Throws for a route that openapi.json lacks, so that no route can be added without its description. */
    public static void requireDescribed(List<Route> routes, JsonObject contract) {
        for (Route route : routes) {
            JsonObject methods = contract.getJsonObject("paths").getJsonObject(route.path(), JsonObject.of());
            if (!methods.containsKey(route.method().name().toLowerCase(Locale.ROOT))) {
                throw new IllegalStateException("openapi.json lacks " + route.method() + " " + route.path());
            }
        }
    }

    public void handle(HttpServerRequest request) {
        request.response().headers().addAll(HEADERS);
        router.handle(request);
    }

    /** Checks access to /metrics, which the router does not serve. Fails with an {@code HttpError}. */
    public Future<ScrapeScope> admitScrape(HttpServerRequest request) {
        return Future.succeededFuture().compose(begun -> accessControl.admitScrape(request));
    }
}
