package dev.klamm.metrics;

import java.util.function.DoubleSupplier;

/** A value that its owner is asked for at each scrape. */
record Gauge(DoubleSupplier value) implements Meter {}
