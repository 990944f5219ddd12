/**
 * What every HTTP API of the broker shares: the server, routing, logins, rights, limits and paging. It runs on the
 * server's event loop, and encodes responses on a worker.
 */
@NullMarked
package dev.klamm.http;

import org.jspecify.annotations.NullMarked;
