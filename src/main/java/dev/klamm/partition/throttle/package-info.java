/** Limits on the rate of replication. */
@NullMarked
package dev.klamm.partition.throttle;

import org.jspecify.annotations.NullMarked;
