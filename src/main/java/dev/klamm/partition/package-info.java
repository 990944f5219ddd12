/**
 * This broker's replicas: their roles, appends, reads, high watermarks and waiting requests. Each replica belongs to
 * the {@link dev.klamm.partition.ReplicaManager} of one data loop.
 */
@NullMarked
package dev.klamm.partition;

import org.jspecify.annotations.NullMarked;
