/**
 * The controller's mirror of the brokers, topics and partitions in ZooKeeper, the readers that keep it current, and
 * fenced writes. Nothing here depends on the state of a controller's term.
 */
@NullMarked
package dev.klamm.controller.mirror;

import org.jspecify.annotations.NullMarked;
