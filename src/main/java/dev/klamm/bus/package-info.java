/** The cluster bus, over which brokers share live figures and events, on a separate Vert.x per ZooKeeper session. */
@NullMarked
package dev.klamm.bus;

import org.jspecify.annotations.NullMarked;
