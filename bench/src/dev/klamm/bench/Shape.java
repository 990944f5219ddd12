package dev.klamm.bench;

import java.util.Map;

/** A kind of write load. Each request holds one batch, and each partition is written by one connection. */
record Shape(
        int partitions, int connections, int recordsPerBatch, int valueBytes, short acks, Map<String, String> configs) {
    static final Shape BATCHES = new Shape(16, 4, 16, 1024, Frames.ACKS_LEADER, Map.of());
    static final Shape SINGLES = new Shape(16, 16, 1, 100, Frames.ACKS_LEADER, Map.of());
    static final Shape FLUSHED = new Shape(16, 16, 1, 100, Frames.ACKS_LEADER, Map.of("flush.messages", "1"));
    static final Shape REPLICATED = new Shape(12, 12, 16, 1024, Frames.ACKS_ALL, Map.of("min.insync.replicas", "2"));

    /** Values only: what the protocol adds does not count as throughput. */
    long batchBytes() {
        return (long) recordsPerBatch * valueBytes;
    }
}
