package dev.klamm.broker;

import dev.klamm.metrics.Metrics;
import dev.klamm.metrics.PrometheusExport;
import org.jspecify.annotations.Nullable;

/** The metrics registry, built on first use because it loads hundreds of classes. Not for use on an event loop. */
final class LazyExport {
    private final Metrics metrics;
    private @Nullable PrometheusExport export;

    LazyExport(Metrics metrics) {
        this.metrics = metrics;
    }

    synchronized void close() {
        if (export != null) {
            export.close();
        }
    }

    synchronized PrometheusExport get() {
        if (export == null) {
            export = new PrometheusExport(metrics);
        }
        return export;
    }
}
