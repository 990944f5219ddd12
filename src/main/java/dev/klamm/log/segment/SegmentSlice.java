package dev.klamm.log.segment;

import dev.klamm.log.io.FileOps;
import dev.klamm.log.io.FileSlice;
import dev.klamm.log.io.OpenFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.Set;

/** Holds a segment's file open, and its bytes unchanged, until it is released. */
public final class SegmentSlice implements FileSlice {
    private final OpenFile file;
    private final int position;
    private final int sizeBytes;
    private final int firstBatchBytes;
    private final Set<SegmentSlice> unreleased;
    private boolean released;

    SegmentSlice(OpenFile file, int position, int sizeBytes, int firstBatchBytes, Set<SegmentSlice> unreleased) {
        this.file = file;
        this.position = position;
        this.sizeBytes = sizeBytes;
        this.firstBatchBytes = firstBatchBytes;
        this.unreleased = unreleased;
    }

    /** The size of a slice: at most {@code maxBytes}, but at least the first batch. */
    public static int sizeFor(int availableBytes, int firstBatchBytes, int maxBytes) {
        return Math.min(availableBytes, Math.max(firstBatchBytes, maxBytes));
    }

    @Override
    public FileChannel channel() {
        return file.channel();
    }

    @Override
    public long position() {
        return position;
    }

    @Override
    public int sizeBytes() {
        return sizeBytes;
    }

    @Override
    public int firstBatchBytes() {
        return firstBatchBytes;
    }

    @Override
    public void copyTo(ByteBuffer target, int skipBytes) throws IOException {
        if (skipBytes < 0 || target.remaining() > sizeBytes - skipBytes) {
            throw new IndexOutOfBoundsException("The copy would leave the slice.");
        }
        FileOps.readFully(file.channel(), target, position() + skipBytes);
    }

    @Override
    public void release() {
        if (released) {
            throw new IllegalStateException("A second release would close the file under its other users.");
        }
        released = true;
        unreleased.remove(this);
        file.release();
    }
}
