/** The routes for ACLs, users and quotas. Handlers run on the dashboard's event loop, and sort and hash on workers. */
@NullMarked
package dev.klamm.dashboard.security;

import org.jspecify.annotations.NullMarked;
