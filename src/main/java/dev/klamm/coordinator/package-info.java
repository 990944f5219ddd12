/**
 * The runtime of both coordinators: it loads a partition of an internal topic, appends to it, and replies once the
 * records are committed. Runs on the event loop of the coordinator's verticle; a partition is replayed on a worker.
 */
@NullMarked
package dev.klamm.coordinator;

import org.jspecify.annotations.NullMarked;
