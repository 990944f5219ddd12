/** Connects the replicas to event loops and log directories. */
@NullMarked
package dev.klamm.partition.storage;

import org.jspecify.annotations.NullMarked;
