package dev.klamm.controller;

import dev.klamm.controller.Liveness.Verdict;
import dev.klamm.zookeeper.UntrustedZnode;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What the controller knows about one registration. A broker that registers again starts with none of it. */
final class Broker {
    /** @param version that of its znode */
    record Mark(UntrustedZnode kind, int version) {}

    final Registration registration;
    /** Replicas whose log directory has failed. */
    final Set<Partition> failedReplicas = new HashSet<>();

    /** Replicas whose log directory hangs, and may work again. */
    final Set<Partition> stalledReplicas = new LinkedHashSet<>();
    /** Null once the stored states allow for what this broker may have lost before it registered. */
    @Nullable
    Mark mark;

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

    ReplicaState state() {
        return switch (verdict) {
            case SUSPECT, ONE_WAY -> ReplicaState.SUSPECT;
            case UNKNOWN -> leaving ? ReplicaState.LEAVING : ReplicaState.UNCONFIRMED;
            case ALIVE -> leaving ? ReplicaState.LEAVING : ReplicaState.ONLINE;
        };
    }

    ReplicaState stateOf(Partition partition) {
        if (failedReplicas.contains(partition)) {
            return ReplicaState.OFFLINE;
        }
        return stalledReplicas.contains(partition) ? ReplicaState.SUSPECT : state();
    }
}
