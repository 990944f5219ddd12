package dev.klamm.log.files;

import java.nio.ByteBuffer;

/**
 * What a log must know in order to go on at an offset without the records before it.
 *
 * @param lastEpoch that of the record just below the offset, or {@link EpochEnd#NO_EPOCH}
 * @param producers the content of a snapshot file at the offset, or nothing
 */
public record ResumePoint(long offset, int lastEpoch, ByteBuffer producers) {}
