/**
 * Previews, runs and follows plans that move replicas. The planner and the run block, so they have one thread of their
 * own, whose requests are sent from the dashboard's event loop.
 */
@NullMarked
package dev.klamm.dashboard.plans;

import org.jspecify.annotations.NullMarked;
