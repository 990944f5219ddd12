/** Checks one segment for damage, and rewrites it with batches from elsewhere. */
@NullMarked
package dev.klamm.log.repair;

import org.jspecify.annotations.NullMarked;
