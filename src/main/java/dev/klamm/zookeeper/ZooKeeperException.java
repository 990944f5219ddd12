package dev.klamm.zookeeper;

import java.util.List;

/** Why a call to ZooKeeper failed. Unless the reason is {@link Reason#OUTCOME_UNKNOWN}, nothing was written. */
public final class ZooKeeperException extends RuntimeException {
    public static final int NO_OPERATION = -1;
    private static final long serialVersionUID = 1L;

    public enum Reason {
        NO_NODE,
        NODE_EXISTS,
        BAD_VERSION,
        NOT_EMPTY,
        /** The call was sent, but the connection or session ended, or it timed out, before the response came. */
        OUTCOME_UNKNOWN,
        /** The call was never sent: no connection came in time, the session ended, or the client is closed. */
        UNAVAILABLE,
        TOO_LARGE,
        /** Any other refusal, such as that of an ACL or of a malformed path. */
        REFUSED
    }

    private final Reason reason;
    private final int operationIndex;

    public ZooKeeperException(Reason reason, int operationIndex, String subject) {
        super(reason + ": " + subject, null, false, false);
        this.reason = reason;
        this.operationIndex = operationIndex;
    }

    /** Whether the failure has any of these reasons. */
    public static boolean is(Throwable failure, Reason... reasons) {
        return failure instanceof ZooKeeperException known && List.of(reasons).contains(known.reason);
    }

    /** Whether ZooKeeper was unreachable, so that the caller should read again and then retry. */
    public static boolean isTransient(Throwable failure) {
        return is(failure, Reason.OUTCOME_UNKNOWN, Reason.UNAVAILABLE);
    }

    public Reason reason() {
        return reason;
    }

    /** The position of the write that made a multi fail, or {@link #NO_OPERATION}. */
    public int operationIndex() {
        return operationIndex;
    }
}
