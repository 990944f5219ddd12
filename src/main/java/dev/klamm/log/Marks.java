package dev.klamm.log;

/** The offsets that a directory's checkpoint files hold for one partition. */
record Marks(long startOffset, long highWatermark, long recoveryPoint, long cleanedOffset) {
    static final Marks NONE = new Marks(0, 0, 0, 0);
}
