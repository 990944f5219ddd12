/** The log of one partition: appends, reads and retention. One owner thread uses it, and workers wait for the disk. */
@NullMarked
package dev.klamm.log;

import org.jspecify.annotations.NullMarked;
