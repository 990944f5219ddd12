/**
 * Taking over from Kafka: what stands in the way of a start on given disks and a given ZooKeeper, and the switch that
 * ends the way back. A start and {@code klamm check} ask the same classes. It runs on its ZooKeeper client's loop.
 */
@NullMarked
package dev.klamm.migration;

import org.jspecify.annotations.NullMarked;
