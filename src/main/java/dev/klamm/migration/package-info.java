/**
 * Migration from Kafka: the checks of disks and ZooKeeper that can refuse a start, and finalizing, which rules out a
 * rollback. The start and {@code klamm check} use the same classes. They run on their ZooKeeper client's loop.
 */
@NullMarked
package dev.klamm.migration;

import org.jspecify.annotations.NullMarked;
