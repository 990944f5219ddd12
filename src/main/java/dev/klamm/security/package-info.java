/** Authentication and authorization. The classes are thread-safe, and slow work runs on workers. */
@NullMarked
package dev.klamm.security;

import org.jspecify.annotations.NullMarked;
