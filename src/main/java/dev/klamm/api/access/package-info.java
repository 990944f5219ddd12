/**
 * What each request needs by the ACLs. A guard stands in front of each handler: it passes on what the caller may ask,
 * answers the rest itself, and takes out of the answer what the caller may not see. With ACLs off, none of this is
 * loaded. Guards start on the connection's event loop, and edit an answer on whichever thread completes it.
 */
@NullMarked
package dev.klamm.api.access;

import org.jspecify.annotations.NullMarked;
