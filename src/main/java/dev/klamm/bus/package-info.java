/** The cluster bus, over which brokers share live figures and events, on a disposable Vert.x of its own. */
@NullMarked
package dev.klamm.bus;

import org.jspecify.annotations.NullMarked;
