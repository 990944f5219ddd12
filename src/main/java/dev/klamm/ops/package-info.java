/** The logic that the commands and the dashboard share: positions for offset resets, lag, and lists of partitions. */
@NullMarked
package dev.klamm.ops;

import org.jspecify.annotations.NullMarked;
