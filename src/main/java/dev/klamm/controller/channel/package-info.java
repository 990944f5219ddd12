/** The controller's requests to brokers: LeaderAndIsr, UpdateMetadata and StopReplica, and the question where a replica's log ends. */
@NullMarked
package dev.klamm.controller.channel;

import org.jspecify.annotations.NullMarked;
