package dev.klamm.config;

import static dev.klamm.config.ValueType.intFrom;
import static dev.klamm.config.ValueType.shortFrom;

/** Transactions and their coordinator's topic. A part of {@link Settings}. */
interface TransactionSettings {
    Setting<Integer> TRANSACTION_MAX_TIMEOUT_MS = Setting.of(
            "transaction.max.timeout.ms",
            intFrom(1),
            900_000,
            "The longest transaction.timeout.ms that a producer may ask for.");
    Setting<Integer> TRANSACTIONAL_ID_EXPIRATION_MS = Setting.of(
            "transactional.id.expiration.ms", intFrom(1), 604_800_000, "How long an unused transactional id is kept.");
    Setting<Integer> TRANSACTION_REMOVE_EXPIRED_TRANSACTION_CLEANUP_INTERVAL_MS = Setting.of(
            "transaction.remove.expired.transaction.cleanup.interval.ms",
            intFrom(1),
            3_600_000,
            "How often expired transactional ids are looked for.");
    Setting<Integer> TRANSACTION_STATE_LOG_LOAD_BUFFER_SIZE = Setting.of(
            "transaction.state.log.load.buffer.size",
            intFrom(1),
            5_242_880,
            "The bytes read at a time when a coordinator loads its transactions.");
    Setting<Integer> TRANSACTION_STATE_LOG_MIN_ISR = Setting.of(
            "transaction.state.log.min.isr",
            intFrom(1),
            2,
            "The min.insync.replicas that __transaction_state is created with.");
    Setting<Integer> TRANSACTION_STATE_LOG_NUM_PARTITIONS = Setting.of(
            "transaction.state.log.num.partitions",
            intFrom(1),
            50,
            "The partitions of __transaction_state. It cannot change once the topic exists.");
    Setting<Integer> TRANSACTION_STATE_LOG_REPLICATION_FACTOR = Setting.of(
            "transaction.state.log.replication.factor",
            shortFrom(1),
            3,
            "The replicas of __transaction_state. It starts with one on each broker and grows to this as "
                    + "brokers join.");
    Setting<Integer> TRANSACTION_STATE_LOG_SEGMENT_BYTES = Setting.of(
            "transaction.state.log.segment.bytes",
            intFrom(14),
            104_857_600,
            "The segment size of __transaction_state.");
}
