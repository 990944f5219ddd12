/** Outbound connections to other brokers. Each runs on the event loop that opened it. */
@NullMarked
package dev.klamm.peer;

import org.jspecify.annotations.NullMarked;
