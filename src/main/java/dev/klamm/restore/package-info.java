/**
 * Rebuilds ZooKeeper from the brokers' copies of the metadata and from their logs. {@code klamm restore} leaves a
 * {@link dev.klamm.restore.RestoreOrder} on each stopped broker's disks. At the next start each broker reports what its
 * disks hold, and the one with the newest copy merges the reports into it and writes the result. Calls block.
 */
@NullMarked
package dev.klamm.restore;

import org.jspecify.annotations.NullMarked;
