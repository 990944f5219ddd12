/**
 * The table of APIs, the controller's requests, Klamm's tagged fields, and the framing of a socket's bytes. {@link
 * dev.klamm.protocol.FrameReader} and {@link dev.klamm.protocol.FramedSocket} belong to one event loop; any thread may
 * use the rest.
 */
@NullMarked
package dev.klamm.protocol;

import org.jspecify.annotations.NullMarked;
