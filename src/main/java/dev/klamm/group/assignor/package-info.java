/** The server-side assignors of KIP-848 groups. Pure functions, for any thread. */
@NullMarked
package dev.klamm.group.assignor;

import org.jspecify.annotations.NullMarked;
