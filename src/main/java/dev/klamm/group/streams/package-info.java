/** Groups of Kafka Streams whose tasks the coordinator assigns (KIP-1071). */
@NullMarked
package dev.klamm.group.streams;

import org.jspecify.annotations.NullMarked;
