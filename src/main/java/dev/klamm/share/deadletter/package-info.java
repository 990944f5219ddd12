/** Writes the records that a share group has given up to the group's dead-letter topic (KIP-1191). */
@NullMarked
package dev.klamm.share.deadletter;

import org.jspecify.annotations.NullMarked;
