/** The requests of Streams groups (KIP-1071). */
@NullMarked
package dev.klamm.api.streams;

import org.jspecify.annotations.NullMarked;
