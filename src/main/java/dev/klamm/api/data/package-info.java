/** The requests that move records, and those that give replicas their roles. They run on the caller's loop. */
@NullMarked
package dev.klamm.api.data;

import org.jspecify.annotations.NullMarked;
