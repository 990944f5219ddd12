/** The cluster's live figures: samples, gauges, health, lag and the timeline. Each broker publishes a small sample and its events on the cluster bus, and gives the larger reports only when asked. It runs on the HTTP server's event loop; reports are immutable, so workers read them. */
@NullMarked
package dev.klamm.monitor;

import org.jspecify.annotations.NullMarked;
