package dev.klamm.transaction;

/**
 * How far a transactional id's latest transaction has come. The outcome is settled once a <em>prepare</em> phase is
 * stored; <em>complete</em> says that every marker is committed too.
 *
 * <pre>
 * EMPTY, COMPLETE_* -> ONGOING -> PREPARE_COMMIT -> COMPLETE_COMMIT
 *                              -> PREPARE_ABORT  -> COMPLETE_ABORT
 * </pre>
 */
public enum TransactionPhase {
    EMPTY(0, "Empty"),
    ONGOING(1, "Ongoing"),
    PREPARE_COMMIT(2, "PrepareCommit"),
    PREPARE_ABORT(3, "PrepareAbort"),
    COMPLETE_COMMIT(4, "CompleteCommit"),
    COMPLETE_ABORT(5, "CompleteAbort");

    private final byte id;
    private final String wireName;

    TransactionPhase(int id, String wireName) {
        this.id = (byte) id;
        this.wireName = wireName;
    }

    static TransactionPhase withId(byte id) {
        for (TransactionPhase phase : values()) {
            if (phase.id == id) {
                return phase;
            }
        }
        throw new IllegalArgumentException("No stored transaction has the status " + id);
    }

    public String wireName() {
        return wireName;
    }

    byte id() {
        return id;
    }

    boolean isEnding() {
        return this == PREPARE_COMMIT || this == PREPARE_ABORT;
    }

    boolean isUnfinished() {
        return this == ONGOING || isEnding();
    }
}
