package dev.klamm.transaction;

/** A producer id in one of its epochs. */
public record ProducerEpoch(long id, short epoch) {
    public static final long NO_ID = -1;
    public static final ProducerEpoch NONE = new ProducerEpoch(NO_ID, (short) -1);

    static ProducerEpoch first(long id) {
        return new ProducerEpoch(id, (short) 0);
    }

    /** Whether no further epoch can be given to a client, since the highest one is reserved. */
    boolean isExhausted() {
        return epoch >= Short.MAX_VALUE - 1;
    }

    /** Whether this is the highest epoch, which only markers use, to fence the epoch before it. */
    boolean isReserved() {
        return epoch == Short.MAX_VALUE;
    }

    ProducerEpoch bumped() {
        return isReserved() ? this : new ProducerEpoch(id, (short) (epoch + 1));
    }
}
