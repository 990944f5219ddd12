package dev.klamm.log.files;

import java.nio.ByteBuffer;

/**
 * What a log needs in order to continue at an offset without the records before it.
 *
 * @param lastEpoch the leader epoch of the record just below the offset, or {@link EpochEnd#NO_EPOCH}
 * @param producers the content of a producer snapshot at the offset, or an empty buffer
 */
public record ResumePoint(long offset, int lastEpoch, ByteBuffer producers) {}
