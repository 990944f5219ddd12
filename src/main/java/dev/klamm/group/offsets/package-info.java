/** The committed offsets of groups, and their deletion with a topic. */
@NullMarked
package dev.klamm.group.offsets;

import org.jspecify.annotations.NullMarked;
