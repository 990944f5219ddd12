/** Compaction of logs by key. */
@NullMarked
package dev.klamm.log.cleaner;

import org.jspecify.annotations.NullMarked;
