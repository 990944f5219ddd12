/** The limits that connections share: their number and rate, memory for requests, and unreplicated bytes. */
@NullMarked
package dev.klamm.network.limit;

import org.jspecify.annotations.NullMarked;
