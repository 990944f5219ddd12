/** The requests with which clients push their metrics. */
@NullMarked
package dev.klamm.api.telemetry;

import org.jspecify.annotations.NullMarked;
