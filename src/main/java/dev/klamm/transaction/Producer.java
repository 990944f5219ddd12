package dev.klamm.transaction;

/** A producer id in one of its epochs. */
public record Producer(long id, short epoch) {
    public static final long NO_ID = -1;
    public static final Producer NONE = new Producer(NO_ID, (short) -1);

    static Producer first(long id) {
        return new Producer(id, (short) 0);
    }

    /** The last epoch is never given to a client. It is kept for the markers that fence the one before it. */
    boolean isExhausted() {
        return epoch >= Short.MAX_VALUE - 1;
    }

    boolean isReserved() {
        return epoch == Short.MAX_VALUE;
    }

    Producer bumped() {
        return isReserved() ? this : new Producer(id, (short) (epoch + 1));
    }
}
