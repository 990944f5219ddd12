/** Keeps this broker registered in ZooKeeper, and tells whether ZooKeeper or its disks have gone back in time. */
@NullMarked
package dev.klamm.broker.registration;

import org.jspecify.annotations.NullMarked;
