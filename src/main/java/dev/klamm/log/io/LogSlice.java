package dev.klamm.log.io;

import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * A run of a log's bytes that starts with a whole batch and may end inside a later one. Until it is released its bytes
 * stay as they are, whatever is truncated or deleted. Any thread may use it.
 */
public interface LogSlice {
    int sizeBytes();

    int firstBatchBytes();

    /** Fills what remains of the target, starting that many bytes into the slice. */
    void copyTo(ByteBuffer target, int skipBytes) throws IOException;

    /** Whether it holds memory that other readers need, so that its fetch must not wait for more records. */
    default boolean isUrgent() {
        return false;
    }

    /** To be called exactly once. It never waits for a disk. */
    void release();
}
