/** Followers pull from their leaders. Each fetcher verticle owns its connections and fetch sessions. */
@NullMarked
package dev.klamm.replication;

import org.jspecify.annotations.NullMarked;
