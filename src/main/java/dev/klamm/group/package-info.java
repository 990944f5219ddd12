/**
 * Consumer groups and their committed offsets, kept in {@code __consumer_offsets}. {@link
 * dev.klamm.group.GroupCoordinator} is the verticle, and may be called from any thread. Everything behind it is plain
 * decisions on its event loop, with the time passed in.
 */
@NullMarked
package dev.klamm.group;

import org.jspecify.annotations.NullMarked;
