/** Applies the controller's LeaderAndIsr and StopReplica requests on this broker. */
@NullMarked
package dev.klamm.partition.control;

import org.jspecify.annotations.NullMarked;
