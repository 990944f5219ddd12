/**
 * Wires the components of a broker, and starts and stops them in order, in blocking code that runs on no event loop. It
 * also monitors the running broker for stalls and fatal errors.
 */
@NullMarked
package dev.klamm.broker;

import org.jspecify.annotations.NullMarked;
