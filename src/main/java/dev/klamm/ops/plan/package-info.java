/**
 * Plans that move replicas, shared by the commands and the dashboard. Planning does no I/O. A run sends Kafka's admin
 * requests and blocks on them. Neither may run on an event loop.
 */
@NullMarked
package dev.klamm.ops.plan;

import org.jspecify.annotations.NullMarked;
