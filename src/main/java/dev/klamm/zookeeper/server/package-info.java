/**
 * The ZooKeeper server inside a broker, alone or as a member of an ensemble. It runs on ZooKeeper's threads and a few
 * of its own.
 */
@NullMarked
package dev.klamm.zookeeper.server;

import org.jspecify.annotations.NullMarked;
