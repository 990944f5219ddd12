package dev.klamm.log.io;

import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * A range of a log's bytes that starts with a whole batch and may end inside a later one. Until it is released,
 * truncation and deletion do not change its bytes. Any thread may use it.
 */
public interface LogSlice {
    int sizeBytes();

    int firstBatchBytes();

    /** Fills what remains of the target, starting that many bytes into the slice. */
    void copyTo(ByteBuffer target, int skipBytes) throws IOException;

    /** Whether it holds memory that other fetches need, so that its fetch must not wait for {@code fetch.min.bytes}. */
    default boolean isUrgent() {
        return false;
    }

    /** To be called exactly once. It never waits for a disk. */
    void release();
}
