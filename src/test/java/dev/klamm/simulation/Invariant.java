package dev.klamm.simulation;

/** What must hold in every run. */
enum Invariant {
    /** No two brokers, and no two incarnations of one broker, lead a partition in the same leader epoch. */
    ONE_LEADER_AN_EPOCH,
    /** Every new leader, and in the end every replica, has each record that was acknowledged or shown to a consumer. */
    NO_ACKNOWLEDGED_RECORD_LOST,
    /** Even under faults beyond the guarantees, no broker erases the last copy of an acknowledged record. */
    NO_LAST_COPY_ERASED,
    /** Producers, consumers and, in the end, all replicas agree on what lies at each offset. */
    NO_OFFSET_WITH_TWO_VALUES,
    /** The end offset that a consumer is told never falls. */
    HIGH_WATERMARK_NEVER_GOES_BACK,
    /**
     * Each replica in the stored ISR or ELR has all committed records, unless it is untrusted or listed as restarted.
     */
    LISTED_REPLICAS_ARE_COMPLETE,
    /** No partition's state is written by a controller after a later one was elected. */
    ONLY_THE_LATEST_CONTROLLER_WRITES,
    /** A reader of committed records sees all of a transaction once, or none of it, as its producer was told. */
    TRANSACTIONS_ARE_ATOMIC,
    /** Once the producers are gone, each partition's last stable offset reaches its end. */
    NO_TRANSACTION_HANGS,
    /** What a mirror has committed is what its source has at that offset. In the end each replica has all of that. */
    COPY_EQUALS_SOURCE,
    /** A promoted partition has none of the source's records from its recorded end on. */
    NOTHING_COPIED_AFTER_PROMOTION,
    /** No leader appends for a client or a coordinator while the topic is mirrored. */
    NO_WRITE_LANDS_IN_A_MIRROR,
    /** Each copied transaction has its marker before the first record that was written after the promotion. */
    PROMOTION_LEAVES_NO_TRANSACTION_OPEN,
    /** A planned promotion keeps every record and transaction that the source has acknowledged. */
    PLANNED_PROMOTION_MISSES_NOTHING,
    /** A source that has lost copied records stops the topic, which keeps them. */
    TRUNCATED_SOURCE_STOPS_THE_TOPIC,
    /** Once a share group's member is told that it has accepted or rejected a record, no later fetch acquires that. */
    CONFIRMED_ACKNOWLEDGEMENT_HOLDS,
    /** In the end each record was accepted, or rejected or out of attempts and then in any dead-letter topic. */
    NO_SHARED_RECORD_LOST,
    /** No other member gets a record while its lock, its member's session and the leadership last. */
    ONE_MEMBER_A_LOCK,
    /** No record is acquired that lies a whole window beyond one that is unfinished. */
    SHARE_WINDOW_IS_BOUNDED,
    /** Once nothing is left to read, each slice of a log has been released exactly once. */
    EVERY_SLICE_IS_RELEASED,
    /** Once the faults stop, every replica is in sync again, every broker knows it, and writes are acknowledged. */
    RECOVERS_ONCE_FAULTS_STOP
}
