/**
 * The active controller's state that ZooKeeper does not hold: live brokers, pending decisions and waiting requests. It
 * lasts for one term, which is one controller epoch.
 */
@NullMarked
package dev.klamm.controller.term;

import org.jspecify.annotations.NullMarked;
