/** Java records to JSON and back, for the HTTP API and the cluster bus. Any thread may use it. */
@NullMarked
package dev.klamm.dashboard.json;

import org.jspecify.annotations.NullMarked;
