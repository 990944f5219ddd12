package dev.klamm.bench;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Locale;

/** A row of the report. */
enum ReportRow {
    APPLICATION_CPU("an application: the brokers' CPU", "s/GB"),
    APPLICATION_MEAN_ACK("an application: mean time to an acknowledgement", "ms"),
    APPLICATION_WORST_ACK("an application: the longest of each 5 s", "ms"),
    APPLICATION_P99("an application, send to receipt: p99", "ms"),
    APPLICATION_P999("an application, send to receipt: p99.9", "ms"),
    RESTART_P99("the same while a broker restarts: p99", "ms"),
    RESTART_P999("the same while a broker restarts: p99.9", "ms"),
    LAUNCH("launch to the first acknowledged record", "s"),
    SCRIPTED_LAUNCH("the same, Klamm through `bin/klamm`", "s"),
    IDLE_MEMORY("resident memory, idle after that", "MB"),
    COLD_RATE("batches, in the first 30 s: rate", "MB/s"),
    COLD_CPU("batches, in the first 30 s: CPU", "s/GB"),
    BATCH_RATE("batches of 16 × 1 KiB: rate", "MB/s"),
    BATCH_CPU("batches of 16 × 1 KiB: CPU", "s/GB"),
    SINGLE_RATE("one record a request: rate", "req/s"),
    SINGLE_CPU("one record a request: CPU", "µs"),
    SMALL_RATE("batches of 700 × 16 bytes: rate", "MB/s"),
    SMALL_CPU("batches of 700 × 16 bytes: CPU", "s/GB"),
    VALIDATED_BATCH_SHARE("schema validation against none: batches of 16 × 1 KiB", "%"),
    VALIDATED_SMALL_SHARE("schema validation against none: batches of 700 × 16 bytes", "%"),
    VALIDATED_SINGLE_SHARE("schema validation against none: one record a request", "%"),
    READ_RATE("reading back, 1 MiB a fetch: rate", "MB/s"),
    READ_CPU("reading back, 1 MiB a fetch: CPU", "s/GB"),
    LATENCY_P50("produce to a waiting fetch: p50", "µs"),
    LATENCY_P99("produce to a waiting fetch: p99", "µs"),
    FLUSHED_RATE("`flush.messages=1`: rate", "req/s"),
    COMMIT_RATE("offset commits of 64 groups: rate", "req/s"),
    COMMIT_CPU("offset commits of 64 groups: CPU", "µs"),
    TRANSACTION_RATE("one producer, transactions of ten records: rate", "txn/s"),
    TLS_WRITE_RATE("batches over TLS: rate", "MB/s"),
    TLS_WRITE_CPU("batches over TLS: CPU", "s/GB"),
    TLS_READ_RATE("reading back over TLS: rate", "MB/s"),
    TLS_READ_CPU("reading back over TLS: CPU", "s/GB"),
    SHARE_RATE("eight share consumers, batches of 16 × 1 KiB: rate", "records/s"),
    SHARE_CPU("eight share consumers, batches of 16 × 1 KiB: CPU", "µs"),
    SHARE_SMALL_FETCH_RATE("eight share consumers, 1 MiB a fetch: rate", "records/s"),
    SHARE_SMALL_FETCH_CPU("eight share consumers, 1 MiB a fetch: CPU", "µs"),
    SHARE_SINGLE_RATE("eight share consumers, 1 MiB, batches of one record: rate", "records/s"),
    SHARE_SINGLE_CPU("eight share consumers, 1 MiB, batches of one record: CPU", "µs"),
    SHARE_SMALL_POLL_RATE("eight share consumers, 1 MiB, ten records a poll: rate", "records/s"),
    SHARE_SMALL_POLL_CPU("eight share consumers, 1 MiB, ten records a poll: CPU", "µs"),
    REPLICATED_RATE("3 replicas, `acks=all`: rate", "MB/s"),
    REPLICATED_CPU("3 replicas, `acks=all`: CPU", "s/GB"),
    MANY_CREATE("10,000 partitions: create", "s"),
    MANY_RESTART("10,000 partitions: restart", "s"),
    MANY_MEMORY("10,000 partitions: resident memory", "MB"),
    MANY_STOP("10,000 partitions: clean stop", "s"),
    PRODUCER_RATE("`producer-perf-test`: rate", "MB/s"),
    PRODUCER_CPU("`producer-perf-test`: CPU", "s/GB"),
    CONSUMER_RATE("`consumer-perf-test`: rate", "MB/s"),
    CONSUMER_CPU("`consumer-perf-test`: CPU", "s/GB"),
    LZ4_PRODUCER_RATE("`producer-perf-test`, lz4: rate", "MB/s"),
    LZ4_PRODUCER_CPU("`producer-perf-test`, lz4: CPU", "s/GB"),
    LZ4_CONSUMER_RATE("`consumer-perf-test`, lz4: rate", "MB/s"),
    LZ4_CONSUMER_CPU("`consumer-perf-test`, lz4: CPU", "s/GB"),
    FLUSHED_PRODUCER_RATE("`producer-perf-test`, each write flushed before its answer: rate", "MB/s"),
    UNFLUSHED_PRODUCER_RATE("the same with no flush", "MB/s"),
    MIRROR_RATE("a mirror, or MirrorMaker 2 into Kafka: rate", "MB/s"),
    MIRROR_CPU("a mirror, or MirrorMaker 2 into Kafka: CPU", "s/GB"),
    LZ4_MIRROR_RATE("a mirror, lz4: rate", "MB/s"),
    LZ4_MIRROR_CPU("a mirror, lz4: CPU", "s/GB"),
    MIRROR_LAG("a mirror's lag at half of MirrorMaker's rate: p99", "ms"),
    MIRROR_LAG_FROM_DUE("that lag from when a record was due: p99", "ms"),
    OWN_RATE_LAG("a mirror's lag at half of its own rate: p99", "ms"),
    OWN_RATE_LAG_FROM_DUE("the latter from when a record was due: p99", "ms"),
    GROWTH_PARTITIONS("CPU for a request: 10,000 partitions against 10", "×"),
    GROWTH_CONNECTIONS("CPU for a request: 10,000 connections against 10", "×"),
    GROWTH_LOG("CPU for a request: 10 GB of log against 1", "×"),
    RECOVERY_SHORT_LOG("start after `kill -9`: 1 GB of log, 0.1 GB unflushed", "s"),
    RECOVERY_LONG_LOG("start after `kill -9`: 10 GB of log, 0.1 GB unflushed", "s"),
    RECOVERY_LONG_TAIL("start after `kill -9`: 10 GB of log, up to 1 GB unflushed", "s"),
    UNDISTURBED_P99("a producer's p99", "µs"),
    PACED_READER_P99("the same beside a reader of uncached data at 100 MB/s", "×"),
    COLD_READER_P99("the same beside such a reader at full speed", "×"),
    COLD_READER_RATE("that speed", "MB/s"),
    MEMORY_EARLY("mixed load: resident memory in the second quarter", "MB"),
    MEMORY_LATE("mixed load: resident memory in the last quarter", "MB"),
    COMPACTION_TIME("compaction of each key's two records in a 256 MB heap: time", "s"),
    COMPACTION_MEMORY("resident memory after that", "MB"),
    UNTIERED_WRITE_RATE("one partition, not tiered: write rate", "MB/s"),
    TIERED_WRITE_RATE("the same, tiered", "MB/s"),
    TIERED_WRITE_SHARE("tiered against not tiered", "%"),
    UPLOAD_RATE("its uploads, from the first write until they have caught up", "MB/s"),
    PLAIN_UPLOAD_RATE("a plain upload to S3: rate", "MB/s"),
    UPLOAD_SHARE("the uploads against the plain one", "%"),
    DOWNLOAD_RATE("a plain download from S3: rate", "MB/s"),
    TIERED_READ_RATE("a reader of remote records", "MB/s"),
    TIERED_READ_SHARE("that reader against the download", "%"),
    LEADER_KILLED("longest pause: a leader is killed", "s"),
    CONTROLLER_KILLED("longest pause: the controller is killed", "s"),
    LEADER_FROZEN("longest pause: a leader freezes", "s"),
    CONTROLLER_FROZEN("longest pause: the controller freezes", "s"),
    ROLLING_RESTART("longest pause: a rolling restart", "s"),
    COORDINATOR_LOAD("a million offsets: served again after their coordinator is killed", "s"),
    TAKEOVER("many partitions: pause when the controller is killed", "s"),
    STEADY_CONTROLLERS("steady full load: new controller epochs", ""),
    STEADY_LEADERS("steady full load: new leader epochs", ""),
    STEADY_REFUSALS("steady full load: rounds with a refused write", "");

    final String label;
    private final String unit;

    ReportRow(String label, String unit) {
        this.label = label;
        this.unit = unit;
    }

    /** How many times better the first value is than the second. */
    double advantage(double value, double other) {
        return unit.endsWith("/s") ? value / other : other / value;
    }

    String format(double value) {
        return (rounded(value) + " " + unit).strip();
    }

    /** To three significant digits. */
    static String rounded(double value) {
        if (!Double.isFinite(value)) {
            return String.valueOf(value);
        }
        BigDecimal digits = BigDecimal.valueOf(value).round(new MathContext(3)).stripTrailingZeros();
        return String.format(Locale.ROOT, "%,." + Math.max(0, digits.scale()) + "f", digits);
    }
}
