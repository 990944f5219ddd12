/** Shares partitions among the members of a group. Pure functions, for any thread. */
@NullMarked
package dev.klamm.group.assignor;

import org.jspecify.annotations.NullMarked;
