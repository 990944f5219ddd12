/** One segment of a log: its file of batches, its indexes, and the readers of both. */
@NullMarked
package dev.klamm.log.segment;

import org.jspecify.annotations.NullMarked;
