/** Share groups (KIP-932): their members, who reads which partitions, and which share partitions they have. */
@NullMarked
package dev.klamm.group.share;

import org.jspecify.annotations.NullMarked;
