/**
 * What all routes of the HTTP API share: the guards, logins, paging, the shape of an error, and the pages' files. It runs
 * on the dashboard's event loop, and encodes answers on a worker.
 */
@NullMarked
package dev.klamm.dashboard.http;

import org.jspecify.annotations.NullMarked;
