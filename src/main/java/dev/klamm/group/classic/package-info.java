/** Groups of the classic protocol, in which one member assigns the partitions. */
@NullMarked
package dev.klamm.group.classic;

import org.jspecify.annotations.NullMarked;
