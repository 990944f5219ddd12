package dev.klamm.controller.rules;

/**
 * One replica's state, as the controller sees it. It follows from its broker's registration, the failure detector and
 * the broker's responses, and is never stored.
 *
 * <pre>
 * OFFLINE     -> ONLINE        its broker registers
 * UNCONFIRMED -> ONLINE        its broker responds to a new controller's first ping
 * ONLINE      -> SHUTTING_DOWN its broker asks for a controlled shutdown
 * any live    -> SUSPECT       its broker is silent, refuses connections or cannot call the controller, until that ends
 * any live    -> SUSPECT       its broker or its directory stalls, until that ends
 * any         -> OFFLINE       the registration ends, or the replica's directory fails
 * </pre>
 */
public enum ReplicaState {
    /** It may be elected, and may join the ISR. */
    ONLINE,
    /** Its registration may be left over from a dead process. It keeps its roles, and gets no new ones yet. */
    UNCONFIRMED,
    /** In controlled shutdown. It gives up its roles, except a leadership that no other replica can take. */
    SHUTTING_DOWN,
    /** It seems to have failed. It gives up its roles as {@link #SHUTTING_DOWN} does, but may not be running. */
    SUSPECT,
    OFFLINE;

    /** Whether it may stay in the ISR of a working leader. */
    public boolean staysInSync() {
        return this == ONLINE || this == UNCONFIRMED;
    }

    /** Whether its process is known to run. Only then may a leader be expected to commit with a smaller ISR. */
    boolean isWorking() {
        return this == ONLINE || this == SHUTTING_DOWN;
    }
}
