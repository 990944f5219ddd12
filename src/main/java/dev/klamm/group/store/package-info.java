/** How the groups whose members the coordinator assigns for are written to {@code __consumer_offsets}, and read back. */
@NullMarked
package dev.klamm.group.store;

import org.jspecify.annotations.NullMarked;
