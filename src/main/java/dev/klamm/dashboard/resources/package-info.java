/**
 * The routes of the HTTP API, one class for each kind of resource. Their records are the schemas of openapi.json.
 * Handlers run on the dashboard's event loop, and leave work that grows with the cluster to the workers.
 */
@NullMarked
package dev.klamm.dashboard.resources;

import org.jspecify.annotations.NullMarked;
