/**
 * A broker's log directories: their locks and checkpoints, and the recovery, placement and moves of the logs in them.
 */
@NullMarked
package dev.klamm.log.dir;

import org.jspecify.annotations.NullMarked;
