/**
 * Browses, searches, follows and writes records for the HTTP API. A read is a series of bounded steps, and all state
 * between them is in the caller's cursor. Requests are sent from the dashboard's event loop, and batches are read on
 * workers.
 */
@NullMarked
package dev.klamm.dashboard.records;

import org.jspecify.annotations.NullMarked;
