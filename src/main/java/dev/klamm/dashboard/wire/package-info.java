/** The dashboard as a Kafka client of its own cluster. It runs on the dashboard's event loop. */
@NullMarked
package dev.klamm.dashboard.wire;

import org.jspecify.annotations.NullMarked;
