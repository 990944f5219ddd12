package dev.klamm.dashboard.http;

import static java.util.Objects.requireNonNull;

import dev.klamm.dashboard.Workers;
import dev.klamm.dashboard.json.RecordJson;
import dev.klamm.loop.FaultLog;
import dev.klamm.loop.Unexpected;
import dev.klamm.metrics.Scope;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.json.JsonObject;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import io.vertx.ext.web.handler.BodyHandler;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Leads each request through the {@link Gate} to its route or file, and gives every failure the same shape. */
public final class Site {
    private static final Logger LOG = LoggerFactory.getLogger(Site.class);
    private static final FaultLog FAULTS = new FaultLog(LOG);
    private static final String API = "/api/v1";
    private static final String VIEWER = "viewer";
    private static final long MAX_BODY_BYTES = 4L << 20;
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

    private record Failure(Problem error) {}

    private final Gate gate;
    private final Workers workers;
    private final Runnable onChange;
    private final Router router;

    /** Blocks. {@code onChange} runs after each action, before its answer. */
    public Site(Vertx vertx, Gate gate, List<Route> resources, Workers workers, Runnable onChange) throws IOException {
        this.gate = gate;
        this.workers = workers;
        this.onChange = onChange;
        Buffer contract = Buffer.buffer(requireNonNull(Assets.read("/dashboard/openapi.json")));
        List<Route> routes = new ArrayList<>();
        routes.add(Route.get("/openapi.json", Access.OPEN, call -> Future.succeededFuture(contract)));
        routes.addAll(gate.routes());
        routes.addAll(resources);
        requireDescribed(routes, contract.toJsonObject());

        router = Router.router(vertx);
        router.route().handler(exchange -> {
            gate.checkHost(exchange.request());
            exchange.next();
        });
        routes.forEach(this::add);
        router.getWithRegex("(?!/api/).*").method(HttpMethod.HEAD).handler(new Assets(workers)::serve);
        router.route().failureHandler(Site::refuse);
        for (Problem.Kind kind :
                List.of(Problem.Kind.BAD_REQUEST, Problem.Kind.NOT_FOUND, Problem.Kind.METHOD_NOT_ALLOWED)) {
            router.errorHandler(kind.status, exchange -> send(exchange.request(), byStatus(exchange, kind.status)));
        }
    }

    /** Throws for a route that the contract lacks, so that none can be added without its description. */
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

    /** For the scrape, which is no route. Fails with a {@link Refusal}. */
    public Future<Scope> admitScrape(HttpServerRequest request) {
        return Future.succeededFuture().compose(begun -> gate.admitScrape(request));
    }

    /** A body that nobody has read is dropped, or its sender would never get as far as the answer. */
    public static void send(HttpServerRequest request, Refusal refusal) {
        if (!request.isEnded()) {
            request.resume();
        }
        send(request.response(), refusal.status(), encode(new Failure(refusal.problem())));
    }

    /** The gate comes before the body, so that a stranger cannot make the broker hold one. */
    private void add(Route route) {
        String path = API + route.path().replaceAll("\\{(\\w+)}", ":$1");
        router.route(route.method(), path)
                .handler(exchange -> gate.admit(
                                exchange.request(),
                                route.access(),
                                name -> Call.required(name, Call.find(exchange, name)))
                        .onComplete(viewer -> exchange.put(VIEWER, viewer).next(), exchange::fail));
        router.route(route.method(), path)
                .handler(BodyHandler.create(false)
                        .setMergeFormAttributes(false)
                        .setBodyLimit(route.access() == Access.OPEN ? 4096 : MAX_BODY_BYTES))
                .handler(exchange -> serve(route, exchange));
    }

    private void serve(Route route, RoutingContext exchange) {
        var call = new Call(exchange, exchange.get(VIEWER));
        route.handler()
                .apply(call)
                .andThen(outcome -> {
                    if (route.access().changes()) {
                        call.subjects()
                                .forEach(subject ->
                                        call.viewer().recordChange(subject, outcome.succeeded() ? "done" : "failed"));
                        onChange.run();
                    }
                })
                .compose(answer ->
                        route.hasAnswer() ? workers.run(() -> encode(answer)) : Future.succeededFuture(Buffer.buffer()))
                .onComplete(body -> send(exchange.response(), route.status(), body), exchange::fail);
    }

    private static void refuse(RoutingContext exchange) {
        send(
                exchange.request(),
                exchange.failure() instanceof Refusal refusal ? refusal : byStatus(exchange, exchange.statusCode()));
    }

    private static Refusal byStatus(RoutingContext exchange, int status) {
        String seeContract = "See " + API + "/openapi.json.";
        return switch (status) {
            case 400, 417 -> Refusal.badRequest("The request is malformed.", seeContract);
            case 404 -> Refusal.notFound("The API has no such route.", seeContract);
            case 405 -> Problem.Kind.METHOD_NOT_ALLOWED.because("This route does not take that method.", seeContract);
            case 413 ->
                Problem.Kind.TOO_LARGE.because("The body is too large.", "Send at most " + MAX_BODY_BYTES + " bytes.");
            default -> {
                Unexpected.inRequest(exchange.failure());
                if (!exchange.response().closed()) {
                    FAULTS.error(status, "The dashboard failed to answer a request", exchange.failure());
                }
                yield Problem.Kind.INTERNAL.because("The broker failed unexpectedly.", "Its log has the details.");
            }
        };
    }

    private static Buffer encode(Object answer) {
        return answer instanceof Buffer json
                ? json
                : RecordJson.write((Record) answer).toBuffer();
    }

    private static void send(HttpServerResponse response, int status, Buffer body) {
        if (response.ended() || response.closed()) {
            return;
        }
        if (body.length() > 0) {
            response.putHeader(HttpHeaders.CONTENT_TYPE, "application/json");
        }
        response.setStatusCode(status).end(body);
    }
}
