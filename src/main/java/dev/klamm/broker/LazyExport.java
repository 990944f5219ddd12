package dev.klamm.broker;

import dev.klamm.metrics.Metrics;
import dev.klamm.metrics.PrometheusExport;
import dev.klamm.metrics.ScrapeScope;
import io.vertx.core.VertxBuilder;
import io.vertx.core.VertxOptions;
import org.jspecify.annotations.Nullable;

/** The metrics registry, built on first use because it loads hundreds of classes. Not for use on an event loop. */
final class LazyExport {
    private final Metrics metrics;
    private @Nullable PrometheusExport export;

    LazyExport(Metrics metrics) {
        this.metrics = metrics;
    }

    String scrape(ScrapeScope scope) {
        return export().scrape(scope);
    }

    VertxBuilder meteredVertx(VertxOptions options) {
        return export().meteredVertx(options);
    }

    synchronized void close() {
        if (export != null) {
            export.close();
        }
    }

    private synchronized PrometheusExport export() {
        if (export == null) {
            export = new PrometheusExport(metrics);
        }
        return export;
    }
}
