package dev.klamm.share.state;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The stored states of a record, in the order in which it passes them. A record that a member holds is stored as available. */
public enum DeliveryState {
    AVAILABLE(0),
    /** Given up, and yet to be written to the dead-letter topic. */
    ARCHIVING(3),
    ARCHIVED(4),
    ACKNOWLEDGED(2);

    private static final List<DeliveryState> ALL = List.of(values());

    private final byte code;

    DeliveryState(int code) {
        this.code = (byte) code;
    }

    /** Null for a code that is never stored. */
    static @Nullable DeliveryState forCode(byte code) {
        for (DeliveryState state : ALL) {
            if (state.code == code) {
                return state;
            }
        }
        return null;
    }

    public byte code() {
        return code;
    }

    /** Whether nothing more happens to the record, so that the start offset may pass it. */
    public boolean isFinal() {
        return this == ARCHIVED || this == ACKNOWLEDGED;
    }
}
