/** Kafka's messages and how they become bytes. Stateless, so any thread may use it. */
@NullMarked
package dev.klamm.protocol;

import org.jspecify.annotations.NullMarked;
