/** Certificates, keys and the TLS that is spoken with them. Files are read at the start and on workers. */
@NullMarked
package dev.klamm.security.tls;

import org.jspecify.annotations.NullMarked;
