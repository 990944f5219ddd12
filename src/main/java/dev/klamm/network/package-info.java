/** Listeners, authentication, request decoding and the order of responses. Each connection lives on one event loop. */
@NullMarked
package dev.klamm.network;

import org.jspecify.annotations.NullMarked;
