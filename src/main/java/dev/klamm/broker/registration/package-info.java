/**
 * Keeps this broker registered in ZooKeeper, and detects that ZooKeeper or the disks were restored from an older copy.
 */
@NullMarked
package dev.klamm.broker.registration;

import org.jspecify.annotations.NullMarked;
