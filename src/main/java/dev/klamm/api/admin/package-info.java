/** The requests that create, delete and describe topics and settings. Runs on the connection's event loop. */
@NullMarked
package dev.klamm.api.admin;

import org.jspecify.annotations.NullMarked;
