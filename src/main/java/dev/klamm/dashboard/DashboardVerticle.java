package dev.klamm.dashboard;

import dev.klamm.metrics.PrometheusExport;
import io.vertx.core.Future;
import io.vertx.core.VerticleBase;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.net.InetSocketAddress;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Supplier;

/** Serves {@code /metrics}, {@code /health/live} and {@code /health/ready}. */
public final class DashboardVerticle extends VerticleBase {
    private static final String PLAIN_TEXT = "text/plain; charset=utf-8";

    private static final int OK = 200;
    private static final int SERVICE_UNAVAILABLE = 503;
    private static final int IDLE_TIMEOUT_SECONDS = 120;

    private final InetSocketAddress address;
    private final Callable<String> metrics;
    private final Supplier<Optional<String>> whyNotReady;

    /**
     * Listens once it is deployed.
     *
     * @param metrics gives Prometheus's text format, and is called on a worker
     * @param whyNotReady gives a sentence, or nothing once the broker is ready; it must not block
     */
    public DashboardVerticle(
            InetSocketAddress address, Callable<String> metrics, Supplier<Optional<String>> whyNotReady) {
        this.address = address;
        this.metrics = metrics;
        this.whyNotReady = whyNotReady;
    }

    @Override
    public Future<?> start() {
        Router router = Router.router(vertx);
        router.get("/metrics").handler(this::metrics);
        router.get("/health/live").handler(request -> answer(request, OK, "live"));
        router.get("/health/ready").handler(this::readiness);
        return vertx.createHttpServer(
                        new HttpServerOptions().setHttp2ClearTextEnabled(false).setIdleTimeout(IDLE_TIMEOUT_SECONDS))
                .requestHandler(router)
                .listen(address.getPort(), address.getAddress().getHostAddress());
    }

    private void metrics(RoutingContext request) {
        vertx.executeBlocking(metrics)
                .compose(text -> request.response()
                        .putHeader(HttpHeaders.CONTENT_TYPE, PrometheusExport.CONTENT_TYPE)
                        .end(text))
                .onFailure(request::fail);
    }

    private void readiness(RoutingContext request) {
        Optional<String> reason = whyNotReady.get();
        answer(request, reason.isEmpty() ? OK : SERVICE_UNAVAILABLE, reason.orElse("ready"));
    }

    private static void answer(RoutingContext request, int status, String line) {
        request.response()
                .setStatusCode(status)
                .putHeader(HttpHeaders.CONTENT_TYPE, PLAIN_TEXT)
                .end(line + "\n");
    }
}
