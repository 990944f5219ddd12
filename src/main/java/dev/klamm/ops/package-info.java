/** The logic that the commands and the dashboard share: offset resets, lag, open transactions and lists of partitions. */
@NullMarked
package dev.klamm.ops;

import org.jspecify.annotations.NullMarked;
