/**
 * A whole cluster on one thread. The controller, the replicas, the fetchers and the request handlers are the product's
 * own; the clock, the network, ZooKeeper and the disks are fakes, driven by one seed.
 *
 * <p>{@link dev.klamm.simulation.Simulation} runs random faults against the {@link dev.klamm.simulation.Invariant}s.
 * The scenario tests drive a {@link dev.klamm.simulation.SimulatedCluster} by hand.
 */
package dev.klamm.simulation;
