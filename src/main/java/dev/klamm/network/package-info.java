/** Listeners, framing and the order of answers. Each connection lives on one event loop. */
@NullMarked
package dev.klamm.network;

import org.jspecify.annotations.NullMarked;
