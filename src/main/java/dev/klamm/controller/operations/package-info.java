/**
 * What the controller does in a round: storing partition states, AlterPartition, leader elections, reassignments, topic
 * deletion, controlled shutdowns and blocks of producer ids.
 */
@NullMarked
package dev.klamm.controller.operations;

import org.jspecify.annotations.NullMarked;
