/**
 * Groups whose partitions the coordinator assigns (KIP-848). A change of members, subscriptions or topics raises the
 * group's epoch and gives each member a new target. Members then move towards their targets one by one, through their
 * heartbeats, with no round that all must join. Plain decisions on the group coordinator's event loop.
 */
@NullMarked
package dev.klamm.group.consumer;

import org.jspecify.annotations.NullMarked;
