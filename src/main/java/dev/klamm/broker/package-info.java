/**
 * Wires the parts of a broker, and starts and stops them in order. That is blocking code on the caller's thread; what
 * keeps the broker registered afterwards runs on an event loop.
 */
@NullMarked
package dev.klamm.broker;

import org.jspecify.annotations.NullMarked;
