/**
 * Operations on topics, settings, quotas and SCRAM users, for every kind of caller. Any broker carries them out by
 * writing to ZooKeeper, and the controller reacts. They may be called on any thread, run on one event loop, and
 * complete on the caller's.
 */
@NullMarked
package dev.klamm.admin;

import org.jspecify.annotations.NullMarked;
