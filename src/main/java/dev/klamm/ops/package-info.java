/** What the commands and the dashboard both work out: positions for offset resets, and lag. */
@NullMarked
package dev.klamm.ops;

import org.jspecify.annotations.NullMarked;
