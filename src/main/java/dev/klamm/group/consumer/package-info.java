/**
 * Groups whose partitions the coordinator assigns (KIP-848). A change of members, subscriptions or topics raises the
 * group's epoch and gives each member a new target. Members then reconcile one by one, through their heartbeats, with
 * no barrier that all must join. Runs on the group coordinator's event loop, with the time passed in.
 */
@NullMarked
package dev.klamm.group.consumer;

import org.jspecify.annotations.NullMarked;
