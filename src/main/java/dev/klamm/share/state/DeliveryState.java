package dev.klamm.share.state;

/** The stored states of a record, in the order in which it passes them. A record that a member holds is stored as available. */
public enum DeliveryState {
    AVAILABLE(0),
    /** Given up, and yet to be written to the dead-letter topic. */
    ARCHIVING(3),
    ARCHIVED(4),
    ACKNOWLEDGED(2);

    private final byte code;

    DeliveryState(int code) {
        this.code = (byte) code;
    }

    public byte code() {
        return code;
    }

    /** Whether nothing more happens to the record, so that the start offset may pass it. */
    public boolean isFinal() {
        return this == ARCHIVED || this == ACKNOWLEDGED;
    }
}
