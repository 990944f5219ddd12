/** The dashboard on the broker's HTTP port: its pages, its API, the metrics and the health checks. */
@NullMarked
package dev.klamm.dashboard;

import org.jspecify.annotations.NullMarked;
