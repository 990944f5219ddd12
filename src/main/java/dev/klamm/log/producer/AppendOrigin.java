package dev.klamm.log.producer;

/** Who made a batch that a leader appends, which decides what is asked of its sequence and its producer epoch. */
public enum AppendOrigin {
    CLIENT,
    /** A transactional client that gets a new epoch for each transaction (KIP-890), and so begins each at sequence 0. */
    CLIENT_V2,
    /** A marker, or a coordinator's records. Their sequence means nothing, and they are never taken for a retry. */
    COORDINATOR,
    /** A marker that must raise the producer's epoch in order to end a transaction, so that a late one cannot. */
    COORDINATOR_V2;

    boolean isClient() {
        return this == CLIENT || this == CLIENT_V2;
    }
}
