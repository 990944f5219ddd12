package dev.klamm.log.files;

/** The offsets that a directory's checkpoint files hold for one partition. */
public record CheckpointedOffsets(long startOffset, long highWatermark, long recoveryPoint, long cleanedOffset) {
    public static final CheckpointedOffsets NONE = new CheckpointedOffsets(0, 0, 0, 0);
}
