/**
 * The session with ZooKeeper, every znode's path and JSON shape, and the embedded server. Each client runs on the event
 * loop that it is bound to; ZooKeeper's own threads never call the rest of the broker.
 */
@NullMarked
package dev.klamm.zookeeper;

import org.jspecify.annotations.NullMarked;
