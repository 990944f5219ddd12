package dev.klamm.metrics;

import dev.klamm.metrics.Meter.Gauge;
import io.micrometer.core.instrument.binder.jvm.JvmGcMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmThreadMetrics;
import io.micrometer.core.instrument.binder.system.FileDescriptorMetrics;
import io.micrometer.core.instrument.binder.system.ProcessorMetrics;
import io.micrometer.core.instrument.binder.system.UptimeMetrics;
import io.micrometer.core.instrument.config.MeterFilter;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.prometheus.metrics.model.registry.MultiCollector;
import io.prometheus.metrics.model.snapshots.ClassicHistogramBuckets;
import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.CounterSnapshot.CounterDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot.GaugeDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot.HistogramDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import io.vertx.core.Vertx;
import io.vertx.core.VertxBuilder;
import io.vertx.core.VertxOptions;
import io.vertx.micrometer.MicrometerMetricsFactory;
import io.vertx.micrometer.MicrometerMetricsOptions;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Renders the broker's meters, the JVM's and those of Vert.x as Prometheus text. Building it loads some hundred
 * classes, so do that once the broker serves, and off the event loops.
 */
public final class PrometheusExport implements AutoCloseable {
    public static final String CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8";

    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    /** For each scope that hides series. A view exports the rest of {@link #registry}, and has no meters of its own. */
    private final Map<ScrapeScope, PrometheusMeterRegistry> views = new EnumMap<>(ScrapeScope.class);

    private final JvmGcMetrics gcMetrics = new JvmGcMetrics();

    private final Metrics metrics;

    public PrometheusExport(Metrics metrics) {
        this.metrics = metrics;
        // Vert.x registers its gauges anew for each subscription and socket, and Micrometer warns of that.
        registry.config()
                .meterFilter(MeterFilter.deny(id -> id.getName().startsWith("vertx.")
                        && id.getType() == io.micrometer.core.instrument.Meter.Type.GAUGE));
        List.of(
                        gcMetrics,
                        new JvmMemoryMetrics(),
                        new JvmThreadMetrics(),
                        new ProcessorMetrics(),
                        new FileDescriptorMetrics(),
                        new UptimeMetrics())
                .forEach(binder -> binder.bindTo(registry));
        MultiCollector ours =
                () -> new MetricSnapshots(Stream.concat(metrics.families().stream(), tablesAsFamilies(metrics.tables()))
                        .map(PrometheusExport::snapshot)
                        .toList());
        registry.getPrometheusRegistry().register(ours);
        for (ScrapeScope scope : EnumSet.complementOf(EnumSet.of(ScrapeScope.ALL))) {
            var view = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
            MultiCollector shown = () -> partFor(scope);
            view.getPrometheusRegistry().register(shown);
            views.put(scope, view);
        }
    }

    /** A builder for a Vert.x that reports its meters here. They add a cost per message: not for the data path. */
    public VertxBuilder meteredVertx(VertxOptions options) {
        return Vertx.builder()
                .with(options.setMetricsOptions(new MicrometerMetricsOptions().setEnabled(true)))
                .withMetrics(new MicrometerMetricsFactory(registry));
    }

    /** What clients push may name anything, even in a metric's name, so only the full scope has it. */
    public String scrape(ScrapeScope scope) {
        PrometheusMeterRegistry view = views.get(scope);
        return view != null ? view.scrape() : registry.scrape() + metrics.pushedText();
    }

    @Override
    public void close() {
        gcMetrics.close();
        registry.close();
        views.values().forEach(PrometheusMeterRegistry::close);
    }

    /** Adds gauges that say which series are hidden, since an alert on a hidden series would otherwise never fire. */
    private MetricSnapshots partFor(ScrapeScope scope) {
        List<MetricSnapshot> shown = new ArrayList<>();
        registry.getPrometheusRegistry().scrape().stream()
                .filter(scope::includes)
                .forEach(shown::add);
        shown.add(notice(
                "klamm_metrics_clients_hidden",
                "1 in a scrape that lacks the series of users and client ids, since it lacks the rights."));
        if (scope == ScrapeScope.PUBLIC) {
            shown.add(notice(
                    "klamm_metrics_login_needed",
                    "1 in a scrape that lacks the series of topics and groups, since it came with no login."));
        }
        return new MetricSnapshots(shown);
    }

    private static MetricSnapshot notice(String name, String help) {
        return gauges(new Metrics.Family(name, help, Gauge.class, Map.of(List.of(), new Gauge(() -> 1))));
    }

    /** Turns each table into a family of constant meters, and adds a family that counts the omitted series. */
    private static Stream<Metrics.Family> tablesAsFamilies(Collection<Metrics.Tabled> tables) {
        var omitted = new Metrics.Family(
                "klamm_metrics_omitted_series",
                "Series of a name that are left out, since it has too many.",
                Gauge.class,
                new HashMap<>());
        List<Metrics.Family> families = new ArrayList<>(List.of(omitted));
        for (Metrics.Tabled source : tables) {
            var table = new MetricTable();
            source.fill().accept(table);
            boolean isCounter = source.name().endsWith("_total");
            var family = new Metrics.Family(
                    source.name(), source.help(), isCounter ? Counter.class : Gauge.class, new HashMap<>());
            table.greatest(Metrics.MAX_SERIES_PER_NAME)
                    .forEach(series -> family.series().put(series.getKey(), new Gauge(series::getValue)));
            int leftOut = table.size() - family.series().size();
            omitted.series().put(List.of("name", source.name()), new Gauge(() -> leftOut));
            families.add(family);
        }
        return families.stream();
    }

    private static double valueOf(Meter meter) {
        return meter instanceof Counter counter
                ? (double) counter.value()
                : ((Gauge) meter).value().getAsDouble();
    }

    private static MetricSnapshot snapshot(Metrics.Family family) {
        if (family.kind() == Counter.class) {
            return counters(family);
        }
        return family.kind() == Gauge.class ? gauges(family) : histograms(family);
    }

    private static MetricSnapshot counters(Metrics.Family family) {
        var snapshot = CounterSnapshot.builder()
                .name(family.name().substring(0, family.name().lastIndexOf("_total")))
                .help(family.help());
        family.series()
                .forEach((labels, meter) -> snapshot.dataPoint(CounterDataPointSnapshot.builder()
                        .labels(labels(labels))
                        .value(valueOf(meter))
                        .build()));
        return snapshot.build();
    }

    private static MetricSnapshot gauges(Metrics.Family family) {
        var snapshot = GaugeSnapshot.builder().name(family.name()).help(family.help());
        family.series()
                .forEach((labels, meter) -> snapshot.dataPoint(GaugeDataPointSnapshot.builder()
                        .labels(labels(labels))
                        .value(valueOf(meter))
                        .build()));
        return snapshot.build();
    }

    private static MetricSnapshot histograms(Metrics.Family family) {
        var snapshot = HistogramSnapshot.builder().name(family.name()).help(family.help());
        family.series().forEach((labels, meter) -> {
            var histogram = (Histogram) meter;
            snapshot.dataPoint(HistogramDataPointSnapshot.builder()
                    .labels(labels(labels))
                    .classicHistogramBuckets(
                            ClassicHistogramBuckets.of(Histogram.upperBoundsSeconds(), histogram.counts()))
                    .sum(histogram.sumSeconds())
                    .build());
        });
        return snapshot.build();
    }

    private static Labels labels(List<String> namesAndValues) {
        return Labels.of(namesAndValues.toArray(String[]::new));
    }
}
