package dev.klamm.controller;

import dev.klamm.controller.Liveness.Verdict;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * What the controller has learnt about one broker incarnation in its term, and ZooKeeper does not hold. A broker that
 * registers again starts with none of it.
 */
final class Broker {
    private final Registration registration;
    /** Replicas whose log directory has failed. */
    private final Set<Partition> failedReplicas = new HashSet<>();
    /** Replicas whose log directory hangs, and may work again. */
    private final Set<Partition> stalledReplicas = new LinkedHashSet<>();

    private Verdict verdict = Verdict.UNKNOWN;
    private boolean leaving;

    Broker(Registration registration) {
        this.registration = registration;
    }

    int id() {
        return registration.id();
    }

    long epoch() {
        return registration.epoch();
    }

    Registration registration() {
        return registration;
    }

    boolean isKafka() {
        return registration.isKafka();
    }

    Verdict verdict() {
        return verdict;
    }

    boolean isLeaving() {
        return leaving;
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

    void onVerdict(Verdict latest) {
        verdict = latest;
    }

    void onControlledShutdown() {
        leaving = true;
    }

    /** Returns whether that is news. */
    boolean onReplicaFailed(Partition partition) {
        return failedReplicas.add(partition);
    }

    /** Returns whether that is news. */
    boolean setStalled(Partition partition, boolean stalled) {
        return stalled ? stalledReplicas.add(partition) : stalledReplicas.remove(partition);
    }

    /** Forgets the stalled replicas that this broker need no longer serve, and gives the others. */
    List<Partition> pruneStalled() {
        stalledReplicas.removeIf(partition -> partition.isDeleting() || !partition.isOn(id()));
        return List.copyOf(stalledReplicas);
    }

    void onTopicRemoved(Topic topic) {
        failedReplicas.removeIf(partition -> partition.topic() == topic);
    }
}
