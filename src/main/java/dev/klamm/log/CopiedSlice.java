package dev.klamm.log;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicLong;

/** A slice in memory, for when descriptors are too scarce for it to hold its file open. */
final class CopiedSlice implements LogSlice {
    private final ByteBuffer bytes;
    private final int firstBatchBytes;
    private final AtomicLong totalBytes;

    /** Blocks, and releases the original. The copy counts towards the total until it is released. */
    CopiedSlice(LogSlice original, AtomicLong totalBytes) throws IOException {
        try {
            this.bytes = ByteBuffer.allocate(original.sizeBytes());
            this.firstBatchBytes = original.firstBatchBytes();
            original.copyTo(bytes.duplicate(), 0);
        } finally {
            original.release();
        }
        this.totalBytes = totalBytes;
        totalBytes.addAndGet(bytes.capacity());
    }

    @Override
    public int sizeBytes() {
        return bytes.capacity();
    }

    @Override
    public int firstBatchBytes() {
        return firstBatchBytes;
    }

    @Override
    public void copyTo(ByteBuffer target, int skipBytes) {
        target.put(bytes.slice(skipBytes, target.remaining()));
    }

    @Override
    public boolean isUrgent() {
        return true;
    }

    @Override
    public void release() {
        totalBytes.addAndGet(-bytes.capacity());
    }
}
