/**
 * Finds damage in this broker's logs, and replaces it with intact records from other replicas or the remote tier. The
 * work blocks, on threads that belong to one log directory and exist only while they are busy.
 */
@NullMarked
package dev.klamm.repair;

import org.jspecify.annotations.NullMarked;
