package dev.klamm.faults;

import static dev.klamm.faults.Layout.Kind.EMBEDDED;
import static dev.klamm.faults.Layout.Kind.EXTERNAL;

/** The faults that a cluster must survive, grouped by the layout that each needs. */
enum Fault {
    LEADER_KILLED(EMBEDDED),
    CONTROLLER_KILLED(EMBEDDED),
    ALL_KILLED(EMBEDDED),
    LEADER_FROZEN(EMBEDDED),
    CONTROLLER_FROZEN(EMBEDDED),
    ZOOKEEPER_LEADER_FROZEN(EMBEDDED),
    DISK_WIPED(EMBEDDED),
    DISK_HUNG(EMBEDDED),
    ZOOKEEPER_DISK_FULL(EMBEDDED),
    OLDER_DISK(EMBEDDED),
    EMPTY_AND_STALE_MEMBER(EMBEDDED),
    QUORUM_LOST_IN_A_START(EMBEDDED),
    ROLLING_RESTART(EMBEDDED),
    ALL_FROZEN(EXTERNAL),
    ZOOKEEPER_DOWN(EXTERNAL),
    ZOOKEEPER_LOST_IN_A_START(EXTERNAL),
    OLDER_ZOOKEEPER(EXTERNAL),
    LINK_TO_LEADER_CUT(EXTERNAL),
    LINK_TO_CONTROLLER_CUT(EXTERNAL),
    CALLS_OF_ONE_BROKER_CUT(EXTERNAL),
    LINKS_SLOW(EXTERNAL),
    LAST_IN_SYNC_TAIL_CUT(EXTERNAL),
    LAST_IN_SYNC_WIPED(EXTERNAL);

    final Layout.Kind layout;

    Fault(Layout.Kind layout) {
        this.layout = layout;
    }

    void inflict(Faults faults) throws Exception {
        switch (this) {
            case LEADER_KILLED -> faults.killLeader();
            case CONTROLLER_KILLED -> faults.killController();
            case ALL_KILLED -> faults.killAll();
            case LEADER_FROZEN -> faults.freezeLeader();
            case CONTROLLER_FROZEN -> faults.freezeController();
            case ZOOKEEPER_LEADER_FROZEN -> faults.freezeZooKeeperLeader();
            case DISK_WIPED -> faults.wipeDisk();
            case DISK_HUNG -> faults.hangDisk();
            case ZOOKEEPER_DISK_FULL -> faults.fillZooKeeperDisk();
            case OLDER_DISK -> faults.putBackOlderDisk();
            case EMPTY_AND_STALE_MEMBER -> faults.startEmptyAndStaleMemberFirst();
            case QUORUM_LOST_IN_A_START -> faults.loseQuorumDuringAStart();
            case ROLLING_RESTART -> faults.rollingRestart();
            case ALL_FROZEN -> faults.freezeAll();
            case ZOOKEEPER_DOWN -> faults.stopZooKeeperPastTheSessions();
            case ZOOKEEPER_LOST_IN_A_START -> faults.loseZooKeeperDuringAStart();
            case OLDER_ZOOKEEPER -> faults.putBackOlderZooKeeper();
            case LINK_TO_LEADER_CUT -> faults.cutLinkBetweenFollowerAndLeader();
            case LINK_TO_CONTROLLER_CUT -> faults.cutLinkToController();
            case CALLS_OF_ONE_BROKER_CUT -> faults.cutCallsOfOneBroker();
            case LINKS_SLOW -> faults.slowDownLinks();
            case LAST_IN_SYNC_TAIL_CUT -> faults.cutTailOfLastInSyncReplica();
            case LAST_IN_SYNC_WIPED -> faults.wipeLastInSyncReplica();
        }
    }
}
