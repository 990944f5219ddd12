package dev.klamm.bench;

import java.util.Map;

/** A kind of write load. Each request holds one batch, and each partition is written by one connection. */
record ProduceShape(
        int partitions, int connections, int recordsPerBatch, int valueBytes, short acks, Map<String, String> configs) {
    static final ProduceShape BATCHES = new ProduceShape(16, 4, 16, 1024, RequestFrames.ACKS_LEADER, Map.of());
    static final ProduceShape SINGLES = new ProduceShape(16, 16, 1, 100, RequestFrames.ACKS_LEADER, Map.of());
    static final ProduceShape SMALL_RECORDS = new ProduceShape(16, 4, 700, 16, RequestFrames.ACKS_LEADER, Map.of());
    static final ProduceShape FLUSHED =
            new ProduceShape(16, 16, 1, 100, RequestFrames.ACKS_LEADER, Map.of("flush.messages", "1"));
    static final ProduceShape REPLICATED =
            new ProduceShape(12, 12, 16, 1024, RequestFrames.ACKS_ALL, Map.of("min.insync.replicas", "2"));

    ProduceShape with(Map<String, String> topicConfigs) {
        return new ProduceShape(partitions, connections, recordsPerBatch, valueBytes, acks, topicConfigs);
    }

    ProduceShape toOnePartition() {
        return new ProduceShape(1, 1, recordsPerBatch, valueBytes, acks, configs);
    }

    /** Values only: what the protocol adds does not count as throughput. */
    long batchBytes() {
        return (long) recordsPerBatch * valueBytes;
    }
}
