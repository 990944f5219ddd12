/**
 * What the oldest versions of four requests need beyond a different layout: message sets, and offsets in ZooKeeper.
 * Each class runs before the usual handler, or in its place, on the connection's event loop. Conversion runs on a
 * worker.
 */
@NullMarked
package dev.klamm.api.legacy;

import org.jspecify.annotations.NullMarked;
