/** Meters that cost the data path next to nothing, and their export to Prometheus. Any thread may use them. */
@NullMarked
package dev.klamm.metrics;

import org.jspecify.annotations.NullMarked;
