/** Keeps this broker registered in ZooKeeper, and detects that ZooKeeper or a disk was restored from an old copy. */
@NullMarked
package dev.klamm.broker.registration;

import org.jspecify.annotations.NullMarked;
