/**
 * What every coordinator shares: it loads a partition of an internal topic, appends to it, and answers once the records
 * are committed. Runs on the event loop of the coordinator's verticle; a partition is replayed on a worker.
 */
@NullMarked
package dev.klamm.coordinator;

import org.jspecify.annotations.NullMarked;
