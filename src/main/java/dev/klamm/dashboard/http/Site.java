package dev.klamm.dashboard.http;

import dev.klamm.dashboard.Workers;
import dev.klamm.dashboard.json.RecordJson;
import dev.klamm.loop.FaultLog;
import dev.klamm.loop.Unexpected;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import io.vertx.ext.web.handler.BodyHandler;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Leads each request of one API through the {@link Gate} to its route, and answers each failure in the API's format. */
public final class Site {
    private static final Logger LOG = LoggerFactory.getLogger(Site.class);
    private static final FaultLog FAULTS = new FaultLog(LOG);
    private static final String VIEWER = "viewer";
    private static final long MAX_BODY_BYTES = 4L << 20;

    private final ApiFormat format;
    private final Gate gate;
    private final Workers workers;
    private final Runnable onChange;
    private final Router router;

    /** {@code onChange} runs after each action, before its answer. */
    public Site(Vertx vertx, ApiFormat format, Gate gate, List<Route> routes, Workers workers, Runnable onChange) {
        this.format = format;
        this.gate = gate;
        this.workers = workers;
        this.onChange = onChange;
        router = Router.router(vertx);
        router.route().handler(exchange -> {
            gate.checkHost(exchange.request());
            exchange.next();
        });
        routes.forEach(this::add);
        router.route().failureHandler(this::refuse);
        for (var kind : List.of(Refusal.Kind.BAD_REQUEST, Refusal.Kind.NOT_FOUND, Refusal.Kind.METHOD_NOT_ALLOWED)) {
            router.errorHandler(
                    kind.status, exchange -> format.refuse(exchange.request(), byStatus(exchange, kind.status)));
        }
    }

    /** Takes the requests. What is added to it, such as pages, is behind the check of the host but needs no login. */
    public Router router() {
        return router;
    }

    /** The gate comes before the body, so that a stranger cannot make the broker hold one. */
    private void add(Route route) {
        String path = format.prefix() + route.path().replaceAll("\\{(\\w+)}", ":$1");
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
        var call = new Call(exchange, format.contentType(), exchange.get(VIEWER));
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
                .onComplete(body -> format.send(exchange.response(), route.status(), body), exchange::fail);
    }

    private void refuse(RoutingContext exchange) {
        format.refuse(
                exchange.request(),
                exchange.failure() instanceof Refusal refusal ? refusal : byStatus(exchange, exchange.statusCode()));
    }

    private static Refusal byStatus(RoutingContext exchange, int status) {
        return switch (status) {
            case 400, 417 -> Refusal.notAsDescribed(Refusal.Kind.BAD_REQUEST, "The request is malformed.");
            case 404 -> Refusal.notAsDescribed(Refusal.Kind.NOT_FOUND, "The API has no such route.");
            case 405 -> Refusal.notAsDescribed(Refusal.Kind.METHOD_NOT_ALLOWED, "This route does not take that method.");
            case 413 ->
                Refusal.Kind.TOO_LARGE.because("The body is too large.", "Send at most " + MAX_BODY_BYTES + " bytes.");
            default -> {
                Unexpected.inRequest(exchange.failure());
                if (!exchange.response().closed()) {
                    FAULTS.error(status, "The HTTP server failed to answer a request", exchange.failure());
                }
                yield Refusal.unexpected();
            }
        };
    }

    private static Buffer encode(Object answer) {
        return answer instanceof Buffer json
                ? json
                : RecordJson.write((Record) answer).toBuffer();
    }
}
