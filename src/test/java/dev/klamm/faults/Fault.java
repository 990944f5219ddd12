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
    ROLLING_RESTART(EMBEDDED),
    ALL_FROZEN(EXTERNAL),
    ZOOKEEPER_DOWN(EXTERNAL),
    LINK_TO_LEADER_CUT(EXTERNAL),
    LINK_TO_CONTROLLER_CUT(EXTERNAL),
    LAST_IN_SYNC_TAIL_CUT(EXTERNAL);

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
            case ROLLING_RESTART -> faults.rollingRestart();
            case ALL_FROZEN -> faults.freezeAll();
            case ZOOKEEPER_DOWN -> faults.stopZooKeeperPastTheSessions();
            case LINK_TO_LEADER_CUT -> faults.cutLinkBetweenFollowerAndLeader();
            case LINK_TO_CONTROLLER_CUT -> faults.cutLinkToController();
            case LAST_IN_SYNC_TAIL_CUT -> faults.cutTailOfLastInSyncReplica();
        }
    }
}
