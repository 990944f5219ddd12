/** Previews plans that move replicas, and has the controller run them. Planning has one thread of its own. */
@NullMarked
package dev.klamm.dashboard.plans;

import org.jspecify.annotations.NullMarked;
