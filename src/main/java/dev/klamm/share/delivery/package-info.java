/** The states of a share partition's records, and their transitions. Nothing here touches a clock, a log or a peer. */
@NullMarked
package dev.klamm.share.delivery;

import org.jspecify.annotations.NullMarked;
