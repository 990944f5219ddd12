package dev.klamm.repair;

import dev.klamm.log.files.OffsetSpan;
import java.io.IOException;

/** No source could supply the records at an offset. */
final class NoIntactCopyException extends IOException {
    private static final long serialVersionUID = 1L;

    enum Reason {
        /** Every source has responded, and none has them in a form that fits. */
        LOST,
        /** A source did not respond. */
        UNKNOWN,
        /** The leader is intact, and its log differs from this one in a way that no patch can mend. */
        LEADER_DIFFERS
    }

    final transient OffsetSpan span;
    final Reason reason;

    NoIntactCopyException(OffsetSpan span, Reason reason, String message) {
        super(message);
        this.span = span;
        this.reason = reason;
    }
}
