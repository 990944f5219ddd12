/**
 * The cluster's live figures: samples, gauges, health, lag and the timeline. Each broker publishes a small sample and
 * its events on the cluster bus, and sends the larger reports only on request. It runs on the HTTP server's event loop;
 * reports are immutable, so workers may read them.
 */
@NullMarked
package dev.klamm.monitor;

import org.jspecify.annotations.NullMarked;
