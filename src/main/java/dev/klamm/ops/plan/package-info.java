/** Plans that move replicas, the same for the commands and the dashboard. Planning is pure. A run sends Kafka's admin requests and blocks meanwhile. Neither is for an event loop. */
@NullMarked
package dev.klamm.ops.plan;

import org.jspecify.annotations.NullMarked;
