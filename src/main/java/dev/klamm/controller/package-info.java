/**
 * The controller: which broker it is, who leads each partition, who is in sync, and who seems to have failed.
 *
 * <p>Every broker runs a {@link dev.klamm.controller.ControllerNode}, which stands for election and watches the winner.
 * The winner runs a {@link dev.klamm.controller.Controller} for its term. All of it belongs to the event loop of
 * {@link dev.klamm.controller.ControllerVerticle}, and reaches ZooKeeper, other brokers and the clock only through
 * {@link dev.klamm.controller.ControllerEnvironment}, so that it also runs in a simulation with no threads.
 *
 * <p>A term keeps a mirror of ZooKeeper ({@link dev.klamm.controller.mirror.ZooKeeperMirror}) apart from its own state
 * ({@link dev.klamm.controller.term.ControllerContext}). The mirror and its readers know nothing of the term.
 */
@NullMarked
package dev.klamm.controller;

import org.jspecify.annotations.NullMarked;
