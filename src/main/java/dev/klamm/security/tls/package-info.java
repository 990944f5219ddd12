/** Certificates, keys, revocation lists and TLS contexts. Files are read at the start and on workers. */
@NullMarked
package dev.klamm.security.tls;

import org.jspecify.annotations.NullMarked;
