/** A broker inside a user's own tests. Starting and closing block the caller's thread. */
@NullMarked
package dev.klamm.embedded;

import org.jspecify.annotations.NullMarked;
