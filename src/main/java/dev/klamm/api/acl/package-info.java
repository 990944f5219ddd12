/** The requests that read and change ACLs. They start on the connection's event loop, and search on a worker. */
@NullMarked
package dev.klamm.api.acl;

import org.jspecify.annotations.NullMarked;
