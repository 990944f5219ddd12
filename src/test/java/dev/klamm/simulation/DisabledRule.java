package dev.klamm.simulation;

/** A fake that misbehaves so as to take one of the replication rules out. The product has no such switches. */
enum DisabledRule {
    NONE,
    /** Rule 1: a follower does not say in which epoch its log ends, so it is never told to truncate. */
    LOG_HIDES_ITS_EPOCHS,
    /** Rule 2: requests arrive without the leader epoch that their sender believes in. */
    REQUESTS_LACK_LEADER_EPOCHS,
    /** Rule 3: ZooKeeper skips the check of the controller's epoch. */
    ZOOKEEPER_IGNORES_CHECKS,
    /** Rule 4: a leader takes its proposal as granted, without waiting for the controller. */
    LEADER_CHANGES_ISR_ITSELF,
    /** Rule 5: a proposal that adds one follower adds all, whether they have caught up or not. */
    LAGGING_FOLLOWERS_ARE_PROPOSED,
    /** Rule 6: proposals arrive without their members' broker epochs. */
    PROPOSALS_LACK_BROKER_EPOCHS,
    /** Rule 7: a broker that has lost records registers as if it had not. */
    BROKER_OMITS_ITS_MARK,
    /** Rule 8: the controller believes that every topic's minimum ISR is 1, and so keeps no eligible replicas. */
    NO_REPLICA_STAYS_ELIGIBLE,
    /** Rule 9: all logs are reported to the controller as equally complete. */
    LOGS_ARE_NOT_COMPARED,
    /** Rule 10: a broker that crashed registers as if it had stopped cleanly. */
    CRASH_LEAVES_NO_MARK,
    /** Rule 11: a disk keeps no record of how far ZooKeeper had counted. */
    DISK_FORGETS_WHAT_ZOOKEEPER_HELD,
    /** Rule 12: what a broker sets aside is gone. */
    NOTHING_IS_SET_ASIDE
}
