/** The controller's requests to brokers: LeaderAndIsr, UpdateMetadata, StopReplica and OffsetForLeaderEpoch. */
@NullMarked
package dev.klamm.controller.channel;

import org.jspecify.annotations.NullMarked;
