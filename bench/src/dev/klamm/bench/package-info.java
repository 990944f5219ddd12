/**
 * Measures Klamm beside Apache Kafka: starts each as real processes on loopback, replays prepared requests, checks
 * every answer, and reads the servers' costs from /proc. All load comes from the main thread.
 */
@NullMarked
package dev.klamm.bench;

import org.jspecify.annotations.NullMarked;
