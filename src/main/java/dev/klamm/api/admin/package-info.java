/**
 * The requests that administer topics, settings, quotas, SCRAM users, records and log directories. Handlers start on
 * the connection's event loop.
 */
@NullMarked
package dev.klamm.api.admin;

import org.jspecify.annotations.NullMarked;
