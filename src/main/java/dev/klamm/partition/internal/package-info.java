/** The partitions of internal topics, as the coordinators use them. */
@NullMarked
package dev.klamm.partition.internal;

import org.jspecify.annotations.NullMarked;
