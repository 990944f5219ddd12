/**
 * Event loops behind an interface that a simulation can drive with no threads, and what code on them shares: backoff,
 * the logging of repeated failures, the handling of unexpected errors, and the detection of stalls.
 */
@NullMarked
package dev.klamm.loop;

import org.jspecify.annotations.NullMarked;
