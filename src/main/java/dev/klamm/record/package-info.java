/** Record batches: their format, their validation, their compression and their conversion. */
@NullMarked
package dev.klamm.record;

import org.jspecify.annotations.NullMarked;
