/**
 * Injects faults into clusters of real broker processes while Kafka's own clients write and read, and then checks that
 * nothing was lost, doubled or reordered. The tests try each fault once, and {@code bench/soak} picks them at random.
 */
package dev.klamm.faults;
