package dev.klamm.controller;

import dev.klamm.controller.Liveness.Verdict;
import java.util.HashSet;
import java.util.Set;

/** What the controller knows about one registration. A broker that registers again starts with none of it. */
final class Broker {
    static final int NO_MARK = -1;

    final Registration registration;
    /** Replicas whose log directory has failed. */
    final Set<Partition> failedReplicas = new HashSet<>();
    /** The version of the znode that says that this broker may have lost records. */
    int markVersion = NO_MARK;

    Verdict verdict = Verdict.UNKNOWN;
    boolean leaving;

    Broker(Registration registration) {
        this.registration = registration;
    }

    int id() {
        return registration.id();
    }

    long epoch() {
        return registration.epoch();
    }

    boolean isUntrusted() {
        return markVersion != NO_MARK;
    }

    ReplicaState state() {
        return switch (verdict) {
            case SUSPECT -> ReplicaState.SUSPECT;
            case UNKNOWN -> leaving ? ReplicaState.LEAVING : ReplicaState.UNCONFIRMED;
            case ALIVE -> leaving ? ReplicaState.LEAVING : ReplicaState.ONLINE;
        };
    }

    ReplicaState stateOf(Partition partition) {
        return failedReplicas.contains(partition) ? ReplicaState.OFFLINE : state();
    }
}
