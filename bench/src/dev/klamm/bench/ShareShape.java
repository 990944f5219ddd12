package dev.klamm.bench;

import java.util.Map;

/**
 * A kind of load on a share group.
 *
 * @param records about how many a round drains
 * @param settings where the consumers differ from the client's defaults
 */
record ShareShape(
        Workload workload,
        ProduceShape writtenAs,
        int records,
        Map<String, String> settings,
        ReportRow rate,
        ReportRow cpu) {
    /** With a backlog, Kafka is several times faster at this size than at the client's default of 50 MiB. */
    private static final String FETCH_BYTES = Integer.toString(RequestFrames.FETCH_BYTES);

    static final ShareShape BATCHES = new ShareShape(
            Workload.SHARE,
            ProduceShape.BATCHES.toOnePartition(),
            500_000,
            Map.of(),
            ReportRow.SHARE_RATE,
            ReportRow.SHARE_CPU);
    static final ShareShape SMALL_FETCHES = new ShareShape(
            Workload.SHARE_TUNED,
            ProduceShape.BATCHES.toOnePartition(),
            500_000,
            Map.of("fetch.max.bytes", FETCH_BYTES),
            ReportRow.SHARE_SMALL_FETCH_RATE,
            ReportRow.SHARE_SMALL_FETCH_CPU);
    static final ShareShape SINGLES = new ShareShape(
            Workload.SHARE_TUNED,
            ProduceShape.SINGLES.toOnePartition(),
            100_000,
            Map.of("fetch.max.bytes", FETCH_BYTES),
            ReportRow.SHARE_SINGLE_RATE,
            ReportRow.SHARE_SINGLE_CPU);
    static final ShareShape SMALL_POLLS = new ShareShape(
            Workload.SHARE_TUNED,
            ProduceShape.BATCHES.toOnePartition(),
            20_000,
            Map.of("fetch.max.bytes", FETCH_BYTES, "share.acquire.mode", "record_limit", "max.poll.records", "10"),
            ReportRow.SHARE_SMALL_POLL_RATE,
            ReportRow.SHARE_SMALL_POLL_CPU);
}
