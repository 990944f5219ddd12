package dev.klamm.bench;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Locale;

/** A row of the report. */
enum ReportRow {
    LAUNCH("launch to the first acknowledged record", "s", Goal.times(3)),
    SCRIPTED_LAUNCH("the same, Klamm through `bin/klamm`", "s", Goal.times(5)),
    IDLE_MEMORY("resident memory, idle after that", "MB", Goal.times(2.5)),
    COLD_RATE("batches, in the first 30 s: rate", "MB/s", Goal.NONE),
    COLD_CPU("batches, in the first 30 s: CPU", "s/GB", Goal.NONE),
    BATCH_RATE("batches of 16 × 1 KiB: rate", "MB/s", Goal.times(3)),
    BATCH_CPU("batches of 16 × 1 KiB: CPU", "s/GB", Goal.times(3)),
    SINGLE_RATE("one record a request: rate", "req/s", Goal.times(2.5)),
    SINGLE_CPU("one record a request: CPU", "µs", Goal.times(3)),
    READ_RATE("reading back, 1 MiB a fetch: rate", "MB/s", Goal.NONE),
    READ_CPU("reading back, 1 MiB a fetch: CPU", "s/GB", Goal.times(1.2)),
    LATENCY_P50("produce to a waiting fetch: p50", "µs", Goal.times(2)),
    LATENCY_P99("produce to a waiting fetch: p99", "µs", Goal.times(2)),
    FLUSHED_RATE("`flush.messages=1`: rate", "req/s", Goal.times(3)),
    COMMIT_RATE("offset commits of 64 groups: rate", "req/s", Goal.times(1.5)),
    COMMIT_CPU("offset commits of 64 groups: CPU", "µs", Goal.NONE),
    TRANSACTION_RATE("one producer, transactions of ten records: rate", "txn/s", Goal.times(1.5)),
    TLS_WRITE_RATE("batches over TLS: rate", "MB/s", Goal.times(1.3)),
    TLS_WRITE_CPU("batches over TLS: CPU", "s/GB", Goal.NONE),
    TLS_READ_RATE("reading back over TLS: rate", "MB/s", Goal.times(1.3)),
    TLS_READ_CPU("reading back over TLS: CPU", "s/GB", Goal.NONE),
    REPLICATED_RATE("3 replicas, `acks=all`: rate", "MB/s", Goal.times(3)),
    REPLICATED_CPU("3 replicas, `acks=all`: CPU", "s/GB", Goal.times(3)),
    MANY_CREATE("10,000 partitions: create", "s", Goal.times(5)),
    MANY_RESTART("10,000 partitions: restart", "s", Goal.times(5)),
    MANY_MEMORY("10,000 partitions: resident memory", "MB", Goal.times(2)),
    PRODUCER_RATE("`producer-perf-test`: rate", "MB/s", Goal.times(1)),
    PRODUCER_CPU("`producer-perf-test`: CPU", "s/GB", Goal.times(2)),
    CONSUMER_RATE("`consumer-perf-test`: rate", "MB/s", Goal.times(1)),
    CONSUMER_CPU("`consumer-perf-test`: CPU", "s/GB", Goal.times(2)),
    LZ4_PRODUCER_RATE("`producer-perf-test`, lz4: rate", "MB/s", Goal.times(1)),
    LZ4_PRODUCER_CPU("`producer-perf-test`, lz4: CPU", "s/GB", Goal.times(2)),
    LZ4_CONSUMER_RATE("`consumer-perf-test`, lz4: rate", "MB/s", Goal.times(1)),
    LZ4_CONSUMER_CPU("`consumer-perf-test`, lz4: CPU", "s/GB", Goal.times(2)),
    FLUSHED_PRODUCER_RATE("`producer-perf-test`, each write flushed before its answer: rate", "MB/s", Goal.NONE),
    UNFLUSHED_PRODUCER_RATE("the same with no flush", "MB/s", Goal.NONE),
    GROWTH_PARTITIONS("CPU for a request: 10,000 partitions against 10", "×", Goal.atMost(1.2)),
    GROWTH_CONNECTIONS("CPU for a request: 10,000 connections against 10", "×", Goal.atMost(1.2)),
    GROWTH_LOG("CPU for a request: 10 GB of log against 1", "×", Goal.atMost(1.2)),
    RECOVERY_SHORT_LOG("start after `kill -9`: 1 GB of log, 0.1 GB unflushed", "s", Goal.NONE),
    RECOVERY_LONG_LOG("start after `kill -9`: 10 GB of log, 0.1 GB unflushed", "s", Goal.NONE),
    RECOVERY_LONG_TAIL("start after `kill -9`: 10 GB of log, up to 1 GB unflushed", "s", Goal.NONE),
    UNDISTURBED_P99("a producer's p99", "µs", Goal.NONE),
    PACED_READER_P99("the same beside a reader of uncached data at 100 MB/s", "×", Goal.atMost(2)),
    COLD_READER_P99("the same beside such a reader at full speed", "×", Goal.atMost(2)),
    COLD_READER_RATE("that speed", "MB/s", Goal.NONE),
    MEMORY_EARLY("mixed load: resident memory in the second quarter", "MB", Goal.NONE),
    MEMORY_LATE("mixed load: resident memory in the last quarter", "MB", Goal.NONE),
    COMPACTION_TIME("compaction of each key's two records in a 256 MB heap: time", "s", Goal.NONE),
    COMPACTION_MEMORY("resident memory after that", "MB", Goal.NONE),
    UNTIERED_WRITE_RATE("one partition, not tiered: write rate", "MB/s", Goal.NONE),
    TIERED_WRITE_RATE("the same, tiered", "MB/s", Goal.NONE),
    TIERED_WRITE_SHARE("tiered against not tiered", "%", Goal.atLeast(85)),
    UPLOAD_RATE("its uploads, from the first write until they have caught up", "MB/s", Goal.NONE),
    DOWNLOAD_RATE("a plain download from S3: rate", "MB/s", Goal.NONE),
    TIERED_READ_RATE("a reader of remote records", "MB/s", Goal.NONE),
    TIERED_READ_SHARE("that reader against the download", "%", Goal.atLeast(70)),
    LEADER_KILLED("longest pause: a leader is killed", "s", Goal.atMost(1)),
    CONTROLLER_KILLED("longest pause: the controller is killed", "s", Goal.atMost(1)),
    LEADER_FROZEN("longest pause: a leader freezes", "s", Goal.atMost(5)),
    CONTROLLER_FROZEN("longest pause: the controller freezes", "s", Goal.atMost(5)),
    ROLLING_RESTART("longest pause: a rolling restart", "s", Goal.atMost(0.5)),
    COORDINATOR_LOAD("a million offsets: served again after their coordinator is killed", "s", Goal.atMost(3)),
    TAKEOVER("many partitions: a killed controller is replaced", "s", Goal.atMost(3)),
    STEADY_CONTROLLERS("steady full load: new controller epochs", "", Goal.atMost(0)),
    STEADY_LEADERS("steady full load: new leader epochs", "", Goal.atMost(0)),
    STEADY_REFUSALS("steady full load: rounds with a refused write", "", Goal.atMost(0));

    /** Either a ratio to the better Kafka that Klamm should reach, or a bound on its own value. */
    record Goal(double ratio, double least, double most) {
        static final Goal NONE = new Goal(Double.NaN, Double.NaN, Double.NaN);

        static Goal times(double ratio) {
            return new Goal(ratio, Double.NaN, Double.NaN);
        }

        static Goal atMost(double limit) {
            return new Goal(Double.NaN, Double.NaN, limit);
        }

        static Goal atLeast(double limit) {
            return new Goal(Double.NaN, limit, Double.NaN);
        }
    }

    final String label;
    private final String unit;
    final double goalRatio;
    private final double goalLeast;
    private final double goalMost;

    ReportRow(String label, String unit, Goal goal) {
        this.label = label;
        this.unit = unit;
        this.goalRatio = goal.ratio();
        this.goalLeast = goal.least();
        this.goalMost = goal.most();
    }

    /** How many times better the first value is than the second. */
    double advantage(double value, double other) {
        return unit.endsWith("/s") ? value / other : other / value;
    }

    /** The goal and whether it is met, as far as that is known: a figure that was not measured is NaN. */
    String verdict(double value, double advantage) {
        if (!Double.isNaN(goalMost)) {
            return "≤ " + format(goalMost) + outcome(value, value <= goalMost);
        }
        if (!Double.isNaN(goalLeast)) {
            return "≥ " + format(goalLeast) + outcome(value, value >= goalLeast);
        }
        return Double.isNaN(goalRatio) ? "" : rounded(goalRatio) + "×" + outcome(advantage, advantage >= goalRatio);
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

    private static String outcome(double basis, boolean met) {
        if (Double.isNaN(basis)) {
            return "";
        }
        return met ? ", met" : ", **missed**";
    }
}
