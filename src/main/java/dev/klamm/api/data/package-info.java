/**
 * Produce, Fetch and the offset lookups, with LeaderAndIsr and StopReplica. They run on the connection's event loop.
 */
@NullMarked
package dev.klamm.api.data;

import org.jspecify.annotations.NullMarked;
