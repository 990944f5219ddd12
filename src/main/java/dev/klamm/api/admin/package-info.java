/** The requests that administer topics, settings, records and log directories. Runs on the connection's event loop. */
@NullMarked
package dev.klamm.api.admin;

import org.jspecify.annotations.NullMarked;
