/** The requests that describe the cluster and its API versions, and UpdateMetadata. On the connection's event loop. */
@NullMarked
package dev.klamm.api.cluster;

import org.jspecify.annotations.NullMarked;
