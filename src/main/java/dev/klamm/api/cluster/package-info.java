/** The requests that describe the cluster, keep that description current, and hand out producer ids. On the caller's loop. */
@NullMarked
package dev.klamm.api.cluster;

import org.jspecify.annotations.NullMarked;
