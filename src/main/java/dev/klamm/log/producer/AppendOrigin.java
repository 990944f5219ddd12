package dev.klamm.log.producer;

/** The source of a batch that a leader appends, which decides how its sequence and producer epoch are validated. */
public enum AppendOrigin {
    CLIENT,
    /**
     * A transactional client that gets a new epoch for each transaction (KIP-890), and so begins each at sequence 0.
     */
    CLIENT_V2,
    /** A marker, or a coordinator's records. The sequence is ignored, so they are never treated as duplicates. */
    COORDINATOR,
    /** A marker that must bump the producer epoch to end a transaction, so that a delayed one cannot end the next. */
    COORDINATOR_V2;

    boolean isClient() {
        return this == CLIENT || this == CLIENT_V2;
    }
}
