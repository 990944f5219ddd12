/**
 * The rules that choose a partition's leader, ISR and eligible leader replicas, and that let a reassignment finish.
 * They are pure functions of a stored state and of facts about the replicas.
 */
@NullMarked
package dev.klamm.controller.rules;

import org.jspecify.annotations.NullMarked;
