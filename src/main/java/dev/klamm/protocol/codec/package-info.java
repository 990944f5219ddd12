/** Reads and writes messages: those that kafka-clients generates, those declared as records, and old versions. */
@NullMarked
package dev.klamm.protocol.codec;

import org.jspecify.annotations.NullMarked;
