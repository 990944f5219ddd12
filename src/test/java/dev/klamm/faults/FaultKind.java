package dev.klamm.faults;

import static dev.klamm.faults.FaultClusterLayout.Kind.EMBEDDED;
import static dev.klamm.faults.FaultClusterLayout.Kind.EXTERNAL;

/** The faults that a cluster must survive, grouped by the layout that each needs. */
enum FaultKind {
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

    final FaultClusterLayout.Kind layout;

    FaultKind(FaultClusterLayout.Kind layout) {
        this.layout = layout;
    }

    void inject(FaultScenarios scenarios) throws Exception {
        switch (this) {
            case LEADER_KILLED -> scenarios.killLeader();
            case CONTROLLER_KILLED -> scenarios.killController();
            case ALL_KILLED -> scenarios.killAll();
            case LEADER_FROZEN -> scenarios.freezeLeader();
            case CONTROLLER_FROZEN -> scenarios.freezeController();
            case ZOOKEEPER_LEADER_FROZEN -> scenarios.freezeZooKeeperLeader();
            case DISK_WIPED -> scenarios.wipeDisk();
            case DISK_HUNG -> scenarios.hangDisk();
            case ZOOKEEPER_DISK_FULL -> scenarios.fillZooKeeperDisk();
            case OLDER_DISK -> scenarios.putBackOlderDisk();
            case EMPTY_AND_STALE_MEMBER -> scenarios.startEmptyAndStaleMemberFirst();
            case QUORUM_LOST_IN_A_START -> scenarios.loseQuorumDuringAStart();
            case ROLLING_RESTART -> scenarios.rollingRestart();
            case ALL_FROZEN -> scenarios.freezeAll();
            case ZOOKEEPER_DOWN -> scenarios.stopZooKeeperPastTheSessions();
            case ZOOKEEPER_LOST_IN_A_START -> scenarios.loseZooKeeperDuringAStart();
            case OLDER_ZOOKEEPER -> scenarios.putBackOlderZooKeeper();
            case LINK_TO_LEADER_CUT -> scenarios.cutLinkBetweenFollowerAndLeader();
            case LINK_TO_CONTROLLER_CUT -> scenarios.cutLinkToController();
            case CALLS_OF_ONE_BROKER_CUT -> scenarios.cutCallsOfOneBroker();
            case LINKS_SLOW -> scenarios.slowDownLinks();
            case LAST_IN_SYNC_TAIL_CUT -> scenarios.truncateLastInSyncReplica();
            case LAST_IN_SYNC_WIPED -> scenarios.wipeLastInSyncReplica();
        }
    }
}
