/**
 * The folder of one log, as its owner, the workers and the cleaner share it: segments, offsets, leader epochs and
 * locks.
 */
@NullMarked
package dev.klamm.log.files;

import org.jspecify.annotations.NullMarked;
