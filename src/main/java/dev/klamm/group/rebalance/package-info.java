/** Why groups rebalance, under either protocol, and which of them do so again and again. */
@NullMarked
package dev.klamm.group.rebalance;

import org.jspecify.annotations.NullMarked;
