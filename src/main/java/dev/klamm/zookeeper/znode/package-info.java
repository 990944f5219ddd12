/** The path and the content of every znode, as plain values. Nothing here talks to ZooKeeper. */
@NullMarked
package dev.klamm.zookeeper.znode;

import org.jspecify.annotations.NullMarked;
