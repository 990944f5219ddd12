package dev.klamm.metrics;

import dev.klamm.metrics.Meter.Gauge;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.DoubleSupplier;
import java.util.function.Supplier;

/**
 * The meters of one broker. They are plain adders, so that neither start-up nor a request touches a metrics library:
 * {@link PrometheusExport} reads them when it is asked.
 *
 * <p>Names follow Prometheus: {@code klamm_}, then words in snake case, then the base unit, then {@code _total} for a
 * counter. Labels are given as name, value, name, value. Asking twice for the same name and labels gives the same
 * meter.
 */
public final class Metrics {
    /** Further series of a metric work but are not exported, so that user-chosen labels cannot bloat a scrape. */
    static final int MAX_SERIES_PER_NAME = 1_000;

    record Family(String name, String help, Class<? extends Meter> kind, Map<List<String>, Meter> series) {}

    record Tabled(String name, String help, Consumer<MetricTable> fill) {}

    private final Map<String, Family> families = new ConcurrentHashMap<>();

    private final Map<String, Tabled> tables = new ConcurrentHashMap<>();

    private volatile Supplier<String> pushed = () -> "";

    public Counter counter(String name, String help, String... labels) {
        return (Counter) register(name, help, new Counter(), labels);
    }

    /** Exported in seconds, so the name ends with {@code _seconds}. */
    public Histogram histogram(String name, String help, String... labels) {
        return (Histogram) register(name, help, new Histogram(), labels);
    }

    /** The supplier is called on the thread that scrapes. It replaces an earlier one of the same name and labels. */
    public void gauge(String name, String help, DoubleSupplier value, String... labels) {
        register(name, help, new Gauge(value), labels);
    }

    /** Exports an existing counter or histogram. */
    public void adopt(String name, String help, Meter meter, String... labels) {
        register(name, help, meter, labels);
    }

    /** The table is filled on the thread that scrapes. It holds counters if the name ends with {@code _total}. */
    public void table(String name, String help, Consumer<MetricTable> fill) {
        tables.put(name, new Tabled(name, help, fill));
    }

    /** Gives the Prometheus text of the metrics that clients push. It is called on the thread that scrapes. */
    public void exportPushed(Supplier<String> text) {
        pushed = text;
    }

    /** The sum of the counters or gauges of one name. */
    public long total(String name) {
        long total = 0;
        for (Meter meter : seriesOf(name).values()) {
            total += meter instanceof Gauge gauge ? (long) gauge.value().getAsDouble() : ((Counter) meter).value();
        }
        return total;
    }

    /** The value of one gauge, or 0 if there is none. */
    public long gaugeValue(String name, String... labels) {
        return seriesOf(name).get(List.of(labels)) instanceof Gauge gauge
                ? (long) gauge.value().getAsDouble()
                : 0;
    }

    /** The value of one counter, or 0 if there is none. */
    public long counterValue(String name, String... labels) {
        return seriesOf(name).get(List.of(labels)) instanceof Counter counter ? counter.value() : 0;
    }

    /** A reading for {@link Histogram#quantileMs}; empty if there is no such histogram. */
    public long[] bucketCounts(String name, String... labels) {
        return seriesOf(name).get(List.of(labels)) instanceof Histogram histogram ? histogram.counts() : new long[0];
    }

    String pushedText() {
        return pushed.get();
    }

    Collection<Tabled> tables() {
        return tables.values();
    }

    Collection<Family> families() {
        return families.values();
    }

    private Map<List<String>, Meter> seriesOf(String name) {
        Family family = families.get(name);
        return family == null ? Map.of() : family.series();
    }

    private synchronized Meter register(String name, String help, Meter meter, String... labels) {
        if (!name.startsWith("klamm_") || name.endsWith("_total") != meter instanceof Counter) {
            throw new IllegalArgumentException(name + " must start with klamm_, and end with _total if it counts");
        }
        if (labels.length % 2 != 0) {
            throw new IllegalArgumentException("A label of " + name + " has no value");
        }
        Family family = families.computeIfAbsent(
                name, key -> new Family(name, help, meter.getClass(), new ConcurrentHashMap<>()));
        if (!family.kind.isInstance(meter)) {
            throw new IllegalArgumentException(name + " is already a " + family.kind.getSimpleName());
        }
        List<String> key = List.of(labels);
        Meter known = family.series.get(key);
        if (known != null && !(known instanceof Gauge)) {
            return known;
        }
        if (known != null || family.series.size() < MAX_SERIES_PER_NAME) {
            family.series.put(key, meter);
        }
        return meter;
    }
}
