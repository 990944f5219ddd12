package dev.klamm.dashboard;

import dev.klamm.dashboard.http.DashboardApi;
import dev.klamm.dashboard.http.Gate;
import dev.klamm.dashboard.http.Refusal;
import dev.klamm.dashboard.http.Route;
import dev.klamm.dashboard.live.Observatory;
import dev.klamm.dashboard.resources.Resources;
import dev.klamm.dashboard.wire.Brokers;
import dev.klamm.dashboard.wire.Offsets;
import dev.klamm.loop.Unexpected;
import dev.klamm.metrics.PrometheusExport;
import dev.klamm.metrics.Scope;
import dev.klamm.security.tls.ListenerTls;
import io.vertx.core.Future;
import io.vertx.core.VerticleBase;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * The HTTP server. It answers health checks and scrapes from its first moment. The API and the pages are loaded when
 * somebody first asks for them, and the sampling of figures begins a little after the broker serves.
 */
public final class DashboardVerticle extends VerticleBase {
    private static final String PLAIN_TEXT = "text/plain; charset=utf-8";
    private static final int OK = 200;
    private static final int SERVICE_UNAVAILABLE = 503;
    private static final int WORKER_THREADS = 2;

    /**
     * What protects the server from its first moment.
     *
     * @param tls null for plain HTTP
     * @param scrapesNeedRights whether a login or ACLs hide the topics and groups that the metrics name
     */
    public record Guarding(@Nullable ListenerTls tls, boolean scrapesNeedRights) {}

    /** Each gives the reason why its check fails, or nothing. Neither may block. */
    public record Probes(Supplier<Optional<String>> whyNotLive, Supplier<Optional<String>> whyNotReady) {}

    private final InetSocketAddress address;
    private final Function<Scope, String> metrics;
    private final Probes probes;
    private final Guarding guarding;
    private volatile @Nullable LocalBroker broker;
    private volatile @Nullable ClusterSecurity security;
    private @Nullable Workers workers;
    private @Nullable Brokers brokers;
    private @Nullable Observatory observatory;
    private @Nullable Future<DashboardApi> api;

    /**
     * Listens once it is deployed.
     *
     * @param metrics gives Prometheus's text format, and is called on a worker
     */
    public DashboardVerticle(
            InetSocketAddress address, Function<Scope, String> metrics, Probes probes, Guarding guarding) {
        this.guarding = guarding;
        this.address = address;
        this.metrics = metrics;
        this.probes = probes;
    }

    @Override
    public Future<?> start() {
        context.exceptionHandler(DashboardVerticle::onUnexpected);
        return HttpListener.listen(vertx, address, guarding.tls(), this::dispatch);
    }

    /** Called once, after the deployment, when the broker serves. Sampling begins after the delay, or when needed. */
    public void show(LocalBroker serving, ClusterSecurity usersAndAcls, long delayMs) {
        security = usersAndAcls;
        broker = serving;
        context.runOnContext(ignored -> vertx.setTimer(delayMs, timer -> observatory(serving)));
    }

    private void dispatch(HttpServerRequest request) {
        LocalBroker serving = broker;
        switch (Objects.toString(request.path())) {
            case "/health/live" -> answerProbe(request, probes.whyNotLive().get(), "live");
            case "/health/ready" -> answerProbe(request, probes.whyNotReady().get(), "ready");
            case "/metrics" -> {
                if (!guarding.scrapesNeedRights()) {
                    scrape(request, serving, Scope.ALL);
                } else if (serving == null) {
                    // No login can be checked yet, and a refusal would count as a broker that is down.
                    scrape(request, null, Scope.PUBLIC);
                } else {
                    api(serving)
                            .compose(loaded -> loaded.admitScrape(request))
                            .onComplete(scope -> scrape(request, serving, scope), failure -> fail(request, failure));
                }
            }
            default -> {
                if (serving == null) {
                    DashboardApi.FORMAT.refuse(request, starting());
                } else {
                    // The router resumes the request when it wants the body.
                    request.pause();
                    api(serving).onComplete(loaded -> loaded.handle(request), failure -> fail(request, failure));
                }
            }
        }
    }

    private static void answerProbe(HttpServerRequest request, Optional<String> whyNot, String otherwise) {
        answer(request, whyNot.isEmpty() ? OK : SERVICE_UNAVAILABLE, whyNot.orElse(otherwise));
    }

    private void scrape(HttpServerRequest request, @Nullable LocalBroker serving, Scope scope) {
        Future<?> measured = serving == null
                ? Future.succeededFuture()
                : observatory(serving).gauges().measure();
        measured.transform(evenIfFailed -> workers().run(() -> metrics.apply(scope)))
                .onComplete(
                        text -> request.response()
                                .putHeader(HttpHeaders.CONTENT_TYPE, PrometheusExport.CONTENT_TYPE)
                                .end(text),
                        failure -> fail(request, failure));
    }

    private Future<DashboardApi> api(LocalBroker serving) {
        if (api == null) {
            Observatory monitor = observatory(serving);
            Brokers client = brokers(serving);
            Workers pool = workers();
            boolean onLoopback = address.getAddress().isLoopbackAddress();
            api = pool.run(() -> {
                var gate = new Gate(serving.config(), serving.id(), onLoopback, Objects.requireNonNull(security));
                List<Route> routes = Resources.of(context, serving, gate, monitor, client, pool);
                return new DashboardApi(vertx, gate, routes, pool, monitor::expire);
            });
        }
        return api;
    }

    private Observatory observatory(LocalBroker serving) {
        if (observatory == null) {
            observatory = new Observatory(context, serving, workers(), new Offsets(brokers(serving))::ranges);
        }
        return observatory;
    }

    private Brokers brokers(LocalBroker serving) {
        if (brokers == null) {
            brokers = new Brokers(context, serving);
        }
        return brokers;
    }

    private Workers workers() {
        if (workers == null) {
            workers = new Workers(vertx, "klamm-dashboard", WORKER_THREADS);
        }
        return workers;
    }

    private static Refusal starting() {
        return Refusal.Kind.UNAVAILABLE.because("The broker is starting.", "Try again in a moment.");
    }

    private static void fail(HttpServerRequest request, Throwable cause) {
        if (cause instanceof Refusal refusal) {
            DashboardApi.FORMAT.refuse(request, refusal);
            return;
        }
        onUnexpected(cause);
        DashboardApi.FORMAT.refuse(request, Refusal.unexpected());
    }

    /** Records do not depend on the dashboard, so an exception ends only the request or the sample that it was for. */
    private static void onUnexpected(Throwable cause) {
        Unexpected.inRequest(cause);
        LoggerFactory.getLogger(DashboardVerticle.class).error("The dashboard failed unexpectedly", cause);
    }

    private static void answer(HttpServerRequest request, int status, String line) {
        request.response()
                .setStatusCode(status)
                .putHeader(HttpHeaders.CONTENT_TYPE, PLAIN_TEXT)
                .end(line + "\n");
    }
}
