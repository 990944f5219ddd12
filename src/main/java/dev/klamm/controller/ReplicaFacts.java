package dev.klamm.controller;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** All that the rules may know about one partition, besides its stored state. */
interface ReplicaFacts {
    /** The preferred leader comes first. */
    List<Integer> replicas();

    /** The ISR size below which the high watermark stands still. It is never more than the number of replicas. */
    int minIsr();

    boolean allowsUncleanElection();

    ReplicaState stateOf(int broker);

    /** Whether the broker may have lost records, and that is not yet recorded for all partitions. */
    boolean isUntrusted(int broker);

    /** The epoch of the broker's registration, or -1 if it has none. */
    long brokerEpoch(int broker);

    /** Null until the replica has answered. Calling this is what makes the controller ask. */
    @Nullable
    LogEnd logEnd(int broker);
}
