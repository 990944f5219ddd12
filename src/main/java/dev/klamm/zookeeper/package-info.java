/**
 * The session with ZooKeeper, its clients, and common reads, writes and watches. Each client runs on the event loop
 * that it is bound to; ZooKeeper's own threads never call the rest of the broker.
 */
@NullMarked
package dev.klamm.zookeeper;

import org.jspecify.annotations.NullMarked;
