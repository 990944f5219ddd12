/** Java records to JSON and back, for the HTTP API, the cluster bus and the commands. Any thread may use it. */
@NullMarked
package dev.klamm.json;

import org.jspecify.annotations.NullMarked;
