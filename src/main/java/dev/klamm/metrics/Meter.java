package dev.klamm.metrics;

/** The source of one time series. */
sealed interface Meter permits Counter, Gauge, Histogram {}
