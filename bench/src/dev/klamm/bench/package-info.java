/**
 * Measures Klamm beside Apache Kafka: starts each as real processes on loopback, replays prepared requests, checks
 * every response, and reads the servers' costs from /proc. Most load comes from the main thread.
 */
@NullMarked
package dev.klamm.bench;

import org.jspecify.annotations.NullMarked;
