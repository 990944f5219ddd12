/**
 * The cluster's live figures. Each broker publishes a small pulse and its events on the cluster bus, and gives the larger
 * reports only when a dashboard asks. It runs on the dashboard's event loop; reports are immutable, so workers read them.
 */
@NullMarked
package dev.klamm.dashboard.live;

import org.jspecify.annotations.NullMarked;
