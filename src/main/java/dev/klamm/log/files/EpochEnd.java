package dev.klamm.log.files;

/** A leader epoch, and the offset after its last record. */
public record EpochEnd(int epoch, long endOffset) {
    public static final int NO_EPOCH = -1;
    public static final EpochEnd UNKNOWN = new EpochEnd(NO_EPOCH, -1);
}
