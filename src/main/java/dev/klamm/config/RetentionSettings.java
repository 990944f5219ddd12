package dev.klamm.config;

import static dev.klamm.config.ValueType.BOOLEAN;
import static dev.klamm.config.ValueType.anyLong;
import static dev.klamm.config.ValueType.doubleBetween;
import static dev.klamm.config.ValueType.intFrom;
import static dev.klamm.config.ValueType.listOf;
import static dev.klamm.config.ValueType.longFrom;

import java.util.List;

/** The defaults of every topic for deleting and compacting old records. A part of {@link Settings}. */
interface RetentionSettings {
    Setting<List<String>> LOG_CLEANUP_POLICY = Setting.dynamic(
            "log.cleanup.policy",
            listOf("compact", "delete"),
            List.of("delete"),
            "Whether old records are deleted, compacted by key, or both.");
    Setting<Long> LOG_RETENTION_MS = Setting.dynamicOptional(
            "log.retention.ms",
            anyLong(),
            "How long records are kept. With -1, for ever. Wins over log.retention.minutes.");
    Setting<Integer> LOG_RETENTION_MINUTES = Setting.optional(
            "log.retention.minutes", intFrom(-1), "How long records are kept. Wins over log.retention.hours.");
    Setting<Integer> LOG_RETENTION_HOURS =
            Setting.of("log.retention.hours", intFrom(-1), 168, "How long records are kept. With -1, for ever.");
    Setting<Long> LOG_RETENTION_BYTES = Setting.dynamic(
            "log.retention.bytes",
            anyLong(),
            -1L,
            "The size of a partition beyond which its oldest segments go. With -1, no limit.");
    Setting<Long> LOG_RETENTION_CHECK_INTERVAL_MS = Setting.of(
            "log.retention.check.interval.ms",
            longFrom(1),
            300_000L,
            "How often segments are checked against retention.");
    Setting<Boolean> LOG_CLEANER_ENABLE = Setting.of(
            "log.cleaner.enable",
            BOOLEAN,
            true,
            "Whether compacted topics, the committed offsets among them, are compacted.");
    Setting<Long> LOG_CLEANER_BACKOFF_MS = Setting.dynamic(
            "log.cleaner.backoff.ms", longFrom(0), 15_000L, "How long the cleaner rests when it has nothing to do.");
    Setting<Long> LOG_CLEANER_DEDUPE_BUFFER_SIZE = Setting.dynamic(
            "log.cleaner.dedupe.buffer.size",
            longFrom(1024),
            134_217_728L,
            "The most memory for keys while compacting. A quarter of the heap is never exceeded.");
    Setting<Double> LOG_CLEANER_IO_MAX_BYTES_PER_SECOND = Setting.dynamic(
            "log.cleaner.io.max.bytes.per.second",
            doubleBetween(1, Double.MAX_VALUE),
            Double.MAX_VALUE,
            "The most bytes that compaction reads and writes in a second.");
    Setting<Integer> LOG_CLEANER_THREADS =
            Setting.of("log.cleaner.threads", intFrom(1), 1, "How many logs are compacted at once.");
    Setting<Long> LOG_CLEANER_DELETE_RETENTION_MS = Setting.dynamic(
            "log.cleaner.delete.retention.ms", longFrom(0), 86_400_000L, "How long compaction keeps a tombstone.");
    Setting<Double> LOG_CLEANER_MIN_CLEANABLE_RATIO = Setting.dynamic(
            "log.cleaner.min.cleanable.ratio",
            doubleBetween(0, 1),
            0.5,
            "The share of a log that must be new before it is compacted.");
    Setting<Long> LOG_CLEANER_MIN_COMPACTION_LAG_MS = Setting.dynamic(
            "log.cleaner.min.compaction.lag.ms", longFrom(0), 0L, "How long a record is safe from compaction.");
    Setting<Long> LOG_CLEANER_MAX_COMPACTION_LAG_MS = Setting.dynamic(
            "log.cleaner.max.compaction.lag.ms",
            longFrom(1),
            Long.MAX_VALUE,
            "How long a record may wait for compaction.");
}
