/** The dashboard on the broker's HTTP port and its event loop: the pages, the API, metrics and health checks. */
@NullMarked
package dev.klamm.dashboard;

import org.jspecify.annotations.NullMarked;
