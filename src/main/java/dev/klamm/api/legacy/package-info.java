/**
 * What the oldest versions of four requests need beyond another layout: message sets, and offsets kept in ZooKeeper. Each
 * class stands in front of the usual handler, on the connection's event loop, and converts on a worker.
 */
@NullMarked
package dev.klamm.api.legacy;

import org.jspecify.annotations.NullMarked;
