/** Why groups rebalance, the timers by which a member causes it, and which groups do so again and again. */
@NullMarked
package dev.klamm.group.rebalance;

import org.jspecify.annotations.NullMarked;
