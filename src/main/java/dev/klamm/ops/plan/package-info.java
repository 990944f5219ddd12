/**
 * Plans that move replicas, which the commands and the dashboard make and the controller runs. Planning does no I/O,
 * but takes too long for an event loop.
 */
@NullMarked
package dev.klamm.ops.plan;

import org.jspecify.annotations.NullMarked;
