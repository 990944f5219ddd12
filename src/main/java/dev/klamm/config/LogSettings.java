package dev.klamm.config;

import static dev.klamm.config.ValueType.BOOLEAN;
import static dev.klamm.config.ValueType.STRING;
import static dev.klamm.config.ValueType.intBetween;
import static dev.klamm.config.ValueType.intFrom;
import static dev.klamm.config.ValueType.longFrom;
import static dev.klamm.config.ValueType.oneOf;

import java.util.List;

/** The log directories, and the topic defaults for writing logs. A part of {@link Settings}. */
interface LogSettings {
    Setting<String> LOG_DIR =
            Setting.of("log.dir", STRING, "./data", "The directory of the logs, where log.dirs is not set.");
    Setting<String> LOG_DIRS = Setting.optional("log.dirs", STRING, "The directories of the logs, between commas.");
    Setting<List<String>> CORDONED_LOG_DIRS = Setting.<List<String>>dynamic(
                    "cordoned.log.dirs",
                    ValueType.LIST,
                    List.of(),
                    "The log directories that take no new replicas, or * for all. With all, the broker takes none.")
            .perBroker();
    Setting<Long> LOG_DIR_MIN_FREE_BYTES = Setting.dynamicOptional(
            "log.dir.min.free.bytes",
            longFrom(0),
            "The free space below which a directory refuses writes. By default 5% of its disk, and 256 MiB at most.");
    Setting<Long> REPLICA_ALTER_LOG_DIRS_IO_MAX_BYTES_PER_SECOND = Setting.dynamic(
            "replica.alter.log.dirs.io.max.bytes.per.second",
            longFrom(0),
            Long.MAX_VALUE,
            "The bytes a second at which logs are moved between this broker's directories.");
    Setting<Long> LOG_SCRUB_INTERVAL_MS = Setting.dynamic(
            "log.scrub.interval.ms",
            longFrom(0),
            604_800_000L,
            "How often all segments are read and checked for damage. With 0 they are checked only on request.");
    Setting<Long> LOG_SCRUB_IO_MAX_BYTES_PER_SECOND = Setting.dynamic(
            "log.scrub.io.max.bytes.per.second",
            longFrom(1024),
            104_857_600L,
            "The bytes a second that scrubs and repairs may read in each log directory.");
    Setting<Integer> LOG_MAX_OPEN_FILES = Setting.of(
            "log.max.open.files",
            intFrom(16),
            4096,
            "How many segment files may be kept open, and at most a quarter of the limit on open files.");
    Setting<Integer> NUM_RECOVERY_THREADS_PER_DATA_DIR = Setting.of(
            "num.recovery.threads.per.data.dir",
            intFrom(1),
            1,
            "How many logs of one directory are recovered at a time. A broker takes at least 8 threads in all, and one for each core.");
    Setting<Integer> LOG_SEGMENT_BYTES =
            Setting.dynamic("log.segment.bytes", intFrom(14), 1_073_741_824, "The size at which a new segment begins.");
    Setting<Long> LOG_ROLL_MS = Setting.dynamicOptional(
            "log.roll.ms", longFrom(1), "The age at which a new segment begins. Wins over log.roll.hours.");
    Setting<Integer> LOG_ROLL_HOURS =
            Setting.of("log.roll.hours", intFrom(1), 168, "The age at which a new segment begins.");
    Setting<Long> LOG_ROLL_JITTER_MS = Setting.dynamicOptional(
            "log.roll.jitter.ms",
            longFrom(0),
            "The most that is taken at random off that age. Wins over log.roll.jitter.hours.");
    Setting<Integer> LOG_ROLL_JITTER_HOURS =
            Setting.of("log.roll.jitter.hours", intFrom(0), 0, "The most that is taken at random off that age.");
    Setting<Integer> LOG_INDEX_SIZE_MAX_BYTES = Setting.dynamic(
            "log.index.size.max.bytes", intFrom(4), 10_485_760, "The size of an index at which a new segment begins.");
    Setting<Integer> LOG_INDEX_INTERVAL_BYTES = Setting.dynamic(
            "log.index.interval.bytes", intFrom(0), 4096, "The bytes of records between two index entries.");
    Setting<Boolean> LOG_FLUSH_UNREPLICATED_WRITES = Setting.optional(
            "log.flush.unreplicated.writes",
            BOOLEAN,
            "Whether a write with acks=all that no second replica holds is on disk before its response. By default it is,"
                    + " except in a cluster that was adopted from Kafka and is not yet finalized.");
    Setting<Long> LOG_FLUSH_INTERVAL_MESSAGES = Setting.dynamic(
            "log.flush.interval.messages",
            longFrom(1),
            Long.MAX_VALUE,
            "How many records may be written before an fsync. With 1, a write is on disk before its response.");
    Setting<Long> LOG_FLUSH_INTERVAL_MS = Setting.dynamicOptional(
            "log.flush.interval.ms",
            longFrom(0),
            "How long a record may wait for an fsync. By default, log.flush.scheduler.interval.ms.");
    Setting<Long> LOG_FLUSH_SCHEDULER_INTERVAL_MS = Setting.of(
            "log.flush.scheduler.interval.ms",
            longFrom(0),
            Long.MAX_VALUE,
            "How long a record may wait for an fsync, where log.flush.interval.ms is not set.");
    Setting<Integer> LOG_FLUSH_OFFSET_CHECKPOINT_INTERVAL_MS = Setting.of(
            "log.flush.offset.checkpoint.interval.ms",
            intFrom(0),
            60_000,
            "How often the recovery points are written.");
    Setting<Integer> LOG_FLUSH_START_OFFSET_CHECKPOINT_INTERVAL_MS = Setting.of(
            "log.flush.start.offset.checkpoint.interval.ms",
            intFrom(0),
            60_000,
            "How often the start offsets are written.");
    Setting<Long> LOG_SEGMENT_DELETE_DELAY_MS = Setting.dynamic(
            "log.segment.delete.delay.ms",
            longFrom(0),
            60_000L,
            "How long the files of a deleted segment stay on disk.");
    Setting<Integer> MESSAGE_MAX_BYTES = Setting.dynamic(
            "message.max.bytes", intFrom(0), 1_048_588, "The largest batch of records, after compression.");
    Setting<Integer> MESSAGE_MAX_DECOMPRESSED_BYTES = Setting.of(
            "message.max.decompressed.bytes",
            intFrom(1024),
            134_217_728,
            "The most bytes to which one compressed batch may expand.");
    Setting<String> COMPRESSION_TYPE = Setting.dynamic(
            "compression.type",
            oneOf("producer", "uncompressed", "gzip", "snappy", "lz4", "zstd"),
            "producer",
            "The codec in which batches are stored. With producer, the one in which they arrive.");
    Setting<Integer> COMPRESSION_GZIP_LEVEL = Setting.dynamic(
            "compression.gzip.level",
            intBetween(-1, 9),
            -1,
            "The level where the broker compresses with gzip: 1 to 9, or -1 for the codec's default.");
    Setting<Integer> COMPRESSION_LZ4_LEVEL = Setting.dynamic(
            "compression.lz4.level", intBetween(1, 17), 9, "The level where the broker compresses with lz4.");
    Setting<Integer> COMPRESSION_ZSTD_LEVEL = Setting.dynamic(
            "compression.zstd.level", intBetween(-131_072, 22), 3, "The level where the broker compresses with zstd.");
    Setting<String> LOG_MESSAGE_TIMESTAMP_TYPE = Setting.dynamic(
            "log.message.timestamp.type",
            oneOf("CreateTime", "LogAppendTime"),
            "CreateTime",
            "Whether records carry the time of the producer or that of the broker.");
    Setting<Long> LOG_MESSAGE_TIMESTAMP_BEFORE_MAX_MS = Setting.dynamic(
            "log.message.timestamp.before.max.ms",
            longFrom(0),
            Long.MAX_VALUE,
            "How far a record's time may lie behind the broker's clock.");
    Setting<Long> LOG_MESSAGE_TIMESTAMP_AFTER_MAX_MS = Setting.dynamic(
            "log.message.timestamp.after.max.ms",
            longFrom(0),
            Long.MAX_VALUE,
            "How far a record's time may lie ahead of the broker's clock. Unset in a finalized cluster, it is one"
                    + " hour.");
    Setting<Long> LOG_MESSAGE_TIMESTAMP_DIFFERENCE_MAX_MS = Setting.dynamic(
            "log.message.timestamp.difference.max.ms",
            longFrom(0),
            Long.MAX_VALUE,
            "Stands in for whichever of the two limits on a record's time is not set.");
    Setting<Integer> PRODUCER_ID_EXPIRATION_MS = Setting.dynamic(
            "producer.id.expiration.ms",
            intFrom(1),
            86_400_000,
            "How long a partition remembers a producer that no longer writes to it.");
    Setting<Integer> PRODUCER_ID_EXPIRATION_CHECK_INTERVAL_MS = Setting.of(
            "producer.id.expiration.check.interval.ms",
            intFrom(1),
            600_000,
            "How often such producers are looked for.");
}
