/**
 * The handler interfaces, their registry, and the helpers with which handlers check ACLs and write the audit log.
 * Authorization starts on the connection's event loop, and edits a response on the thread that completes it.
 */
@NullMarked
package dev.klamm.api.access;

import org.jspecify.annotations.NullMarked;
