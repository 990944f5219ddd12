/** Delivers the records of the partitions that this broker leads to the members of share groups (KIP-932). */
@NullMarked
package dev.klamm.share;

import org.jspecify.annotations.NullMarked;
