/**
 * The group coordinator: it routes requests to groups, and converts groups between the protocols of the subpackages.
 * {@link dev.klamm.group.GroupCoordinator} is the verticle, and may be called from any thread. Everything behind it
 * runs on its event loop, with the time passed in.
 */
@NullMarked
package dev.klamm.group;

import org.jspecify.annotations.NullMarked;
