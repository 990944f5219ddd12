/**
 * What all families of requests share: the registry of handlers, and the means by which each checks ACLs and writes the
 * audit log. Authorization starts on the connection's event loop, and edits a response on the thread that completes it.
 */
@NullMarked
package dev.klamm.api.access;

import org.jspecify.annotations.NullMarked;
