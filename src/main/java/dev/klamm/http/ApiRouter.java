package dev.klamm.http;

import dev.klamm.json.JsonMapper;
import dev.klamm.loop.FaultLog;
import dev.klamm.loop.UnexpectedErrors;
import dev.klamm.loop.WorkerPool;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import io.vertx.ext.web.handler.BodyHandler;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Routes the requests of one API, through the {@link HttpAccessControl}, and reports failures in the API's format. */
public final class ApiRouter {
    private static final Logger LOG = LoggerFactory.getLogger(ApiRouter.class);
    private static final FaultLog FAULTS = new FaultLog(LOG);
    private static final String CALLER = "caller";
    private static final long MAX_BODY_BYTES = 4L << 20;

    private final ApiFormat format;
    private final HttpAccessControl accessControl;
    private final WorkerPool workers;
    private final Runnable onChange;
    private final Router router;

    /** {@code onChange} runs after each route that changes something, before its response is sent. */
    public ApiRouter(
            Vertx vertx,
            ApiFormat format,
            HttpAccessControl accessControl,
            List<Route> routes,
            WorkerPool workers,
            Runnable onChange) {
        this.format = format;
        this.accessControl = accessControl;
        this.workers = workers;
        this.onChange = onChange;
        router = Router.router(vertx);
        router.route().handler(exchange -> {
            accessControl.checkHost(exchange.request());
            exchange.next();
        });
        routes.forEach(this::add);
        router.route().failureHandler(this::refuse);
        for (var kind :
                List.of(HttpError.Kind.BAD_REQUEST, HttpError.Kind.NOT_FOUND, HttpError.Kind.METHOD_NOT_ALLOWED)) {
            router.errorHandler(
                    kind.status, exchange -> format.refuse(exchange.request(), byStatus(exchange, kind.status)));
        }
    }

    /** Handlers that are added to this router, such as for pages, get the Host check but need no login. */
    public Router router() {
        return router;
    }

    /** Access is checked before the body is read, so an unauthenticated client cannot make the broker buffer one. */
    private void add(Route route) {
        String path = format.prefix() + route.path().replaceAll("\\{(\\w+)}", ":$1");
        router.route(route.method(), path)
                .handler(exchange -> accessControl
                        .admit(
                                exchange.request(),
                                route.access(),
                                name -> HttpCall.required(name, HttpCall.find(exchange, name)))
                        .onComplete(caller -> exchange.put(CALLER, caller).next(), exchange::fail));
        router.route(route.method(), path)
                .handler(BodyHandler.create(false)
                        .setMergeFormAttributes(false)
                        .setBodyLimit(route.access() == RouteAccess.OPEN ? 4096 : MAX_BODY_BYTES))
                .handler(exchange -> serve(route, exchange));
    }

    private void serve(Route route, RoutingContext exchange) {
        var call = new HttpCall(exchange, format.contentType(), exchange.get(CALLER));
        route.handler()
                .apply(call)
                .andThen(outcome -> {
                    if (route.access().changes()) {
                        call.subjects()
                                .forEach(subject ->
                                        call.caller().recordChange(subject, outcome.succeeded() ? "done" : "failed"));
                        onChange.run();
                    }
                })
                .compose(response ->
                        route.hasBody() ? workers.run(() -> encode(response)) : Future.succeededFuture(Buffer.buffer()))
                .onComplete(body -> format.send(exchange.response(), route.status(), body), exchange::fail);
    }

    private void refuse(RoutingContext exchange) {
        format.refuse(
                exchange.request(),
                exchange.failure() instanceof HttpError httpError
                        ? httpError
                        : byStatus(exchange, exchange.statusCode()));
    }

    private static HttpError byStatus(RoutingContext exchange, int status) {
        return switch (status) {
            case 400, 417 -> HttpError.violatesSpec(HttpError.Kind.BAD_REQUEST, "The request is malformed.");
            case 404 -> HttpError.violatesSpec(HttpError.Kind.NOT_FOUND, "The API has no such route.");
            case 405 ->
                HttpError.violatesSpec(HttpError.Kind.METHOD_NOT_ALLOWED, "This route does not take that method.");
            case 413 ->
                HttpError.Kind.TOO_LARGE.because(
                        "The body is too large.", "Send at most " + MAX_BODY_BYTES + " bytes.");
            default -> {
                UnexpectedErrors.stopBrokerUnlessClientCaused(exchange.failure());
                if (!exchange.response().closed()) {
                    FAULTS.error(status, "The HTTP server failed to answer a request", exchange.failure());
                }
                yield HttpError.unexpected();
            }
        };
    }

    private static Buffer encode(Object response) {
        return response instanceof Buffer json
                ? json
                : JsonMapper.write((Record) response).toBuffer();
    }
}
