package dev.klamm.metrics;

import java.util.function.DoubleSupplier;

/** The source of one time series. */
public sealed interface Meter permits Counter, Meter.Gauge, Histogram {
    /** A value that is read from its supplier at each scrape. */
    record Gauge(DoubleSupplier value) implements Meter {}
}
