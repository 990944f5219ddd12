package dev.klamm.metrics;

import java.util.function.DoubleSupplier;

/** The source of one time series. */
sealed interface Meter permits Counter, Meter.Gauge, Histogram {
    /** A value that its owner is asked for at each scrape. */
    record Gauge(DoubleSupplier value) implements Meter {}
}
