package dev.klamm.simulation;

/** Makes a fake misbehave so that one of the replication rules has no effect. The product has no such switches. */
enum DisabledRule {
    NONE,
    /** Rule 1: a follower's fetches lack its last fetched epoch, so it is never told to truncate. */
    LOG_HIDES_ITS_EPOCHS,
    /** Rule 2: requests arrive without their sender's current leader epoch. */
    REQUESTS_LACK_LEADER_EPOCHS,
    /** Rule 3: ZooKeeper skips the check of the controller's epoch. */
    ZOOKEEPER_IGNORES_CHECKS,
    /** Rule 4: a leader treats its ISR proposal as accepted, without waiting for the controller. */
    LEADER_CHANGES_ISR_ITSELF,
    /** Rule 5: a proposal that adds one follower adds all, whether they have caught up or not. */
    LAGGING_FOLLOWERS_ARE_PROPOSED,
    /** Rule 6: proposals arrive without their members' broker epochs. */
    PROPOSALS_LACK_BROKER_EPOCHS,
    /** Rule 7: a broker that has lost records registers without an untrusted mark. */
    BROKER_OMITS_ITS_MARK,
    /** Rule 8: the controller sees a minimum ISR of 1 for every topic, and so keeps no ELR. */
    NO_REPLICA_STAYS_ELIGIBLE,
    /** Rule 9: all logs are reported to the controller as equally complete. */
    LOGS_ARE_NOT_COMPARED,
    /** Rule 10: a broker that crashed registers as if it had stopped cleanly. */
    CRASH_LEAVES_NO_MARK,
    /** Rule 11: a disk does not store its metadata counter, so an older ZooKeeper goes unnoticed. */
    DISK_FORGETS_WHAT_ZOOKEEPER_HELD,
    /** Rule 12: records that a broker sets aside are deleted. */
    NOTHING_IS_SET_ASIDE,
    /** A mirror's fetches lack their last fetched epoch, so the source never says that its log differs. */
    MIRROR_FETCHES_LACK_EPOCHS,
    /** A log lists no producers, so a promotion finds no transaction to abort. */
    LOG_HIDES_ITS_PRODUCERS,
    /** A planned promotion arrives as a forced one, and so does not wait for the copy. */
    PROMOTION_SKIPS_ITS_CHECKS,
    /** A share coordinator confirms the writes of its own broker without storing them. */
    LOCAL_SHARE_STATE_IS_NOT_WRITTEN,
    /** Dead letters are reported as written, and go nowhere. */
    DEAD_LETTERS_ARE_DROPPED,
    /** Brokers use their own lock duration, which is shorter than the share group's. */
    BROKERS_IGNORE_THE_LOCK_DURATION,
    /** Brokers use their own window, which is larger than the share group's. */
    BROKERS_IGNORE_THE_WINDOW,
    /** The slices that begin at offset 0 stay open. */
    LOG_MISSES_A_RELEASE
}
