/** The dashboard as a Kafka client of its own cluster. It runs on the HTTP server's event loop. */
@NullMarked
package dev.klamm.dashboard.client;

import org.jspecify.annotations.NullMarked;
