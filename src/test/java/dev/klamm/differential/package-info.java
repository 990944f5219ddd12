/**
 * Sends the same requests to Klamm and to real Kafka, and compares the responses field by field. Start at {@link
 * dev.klamm.differential.DifferentialIT}.
 */
package dev.klamm.differential;
