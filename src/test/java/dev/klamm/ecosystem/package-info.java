/** Runs Kafka Streams, Kafka Connect and MirrorMaker 2, unchanged and in processes of their own, on three brokers. */
package dev.klamm.ecosystem;
