/**
 * What a broker knows of the cluster and of itself: the metadata image and its cache, its epoch, leases and pings, and
 * the internal topics, which any thread may read. Also replica placement and the log of ISR changes.
 */
@NullMarked
package dev.klamm.metadata;

import org.jspecify.annotations.NullMarked;
