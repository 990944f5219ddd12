/**
 * Which broker is the controller, which brokers seem to have failed, and the leases that rest on both. All of it but
 * the granting of leases runs on every broker.
 */
@NullMarked
package dev.klamm.controller.election;

import org.jspecify.annotations.NullMarked;
