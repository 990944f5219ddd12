/** A thread's clock, timers and inbox, behind an interface that a simulation can drive with no threads. */
@NullMarked
package dev.klamm.loop;

import org.jspecify.annotations.NullMarked;
