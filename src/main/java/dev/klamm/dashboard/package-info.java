/**
 * The HTTP server for the dashboard, its API, metrics and health checks, on an event loop that it shares with others;
 * and the bus over which brokers share live figures, on a disposable Vert.x of its own.
 */
@NullMarked
package dev.klamm.dashboard;

import org.jspecify.annotations.NullMarked;
