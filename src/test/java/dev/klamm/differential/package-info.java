/**
 * Holds the same conversations with Klamm and with real Kafka, and compares the answers field by field. Start at
 * {@link dev.klamm.differential.DifferentialIT}.
 */
package dev.klamm.differential;
