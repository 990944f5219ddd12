/** Limits on the state that clients can make a broker hold in its heap. Any thread may use them. */
@NullMarked
package dev.klamm.capacity;

import org.jspecify.annotations.NullMarked;
