package dev.klamm.log.segment;

import java.nio.file.Path;
import org.apache.kafka.common.errors.CorruptRecordException;

/** A segment or its transaction index is not as it was written. The rest of its log and of its disk may be fine. */
public final class DamagedSegmentException extends CorruptRecordException {
    private static final long serialVersionUID = 1L;

    private final long baseOffset;

    DamagedSegmentException(Path file, long baseOffset, String fault) {
        super(file + " is damaged " + fault + ".");
        this.baseOffset = baseOffset;
    }

    /** The base offset of the segment. */
    public long baseOffset() {
        return baseOffset;
    }
}
