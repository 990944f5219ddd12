/** Both sides of SASL, and the users behind it. A login's steps run on workers, its state on its connection's loop. */
@NullMarked
package dev.klamm.security.sasl;

import org.jspecify.annotations.NullMarked;
