/**
 * Moving replicas, the same for the command line and the dashboard. The {@link dev.klamm.admin.plan.Planner} is pure.
 * A {@link dev.klamm.admin.plan.PlanRun} carries a plan out through Kafka's admin requests and blocks meanwhile. Neither
 * is for an event loop.
 */
@NullMarked
package dev.klamm.admin.plan;

import org.jspecify.annotations.NullMarked;
