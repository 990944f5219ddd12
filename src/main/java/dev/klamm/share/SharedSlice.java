package dev.klamm.share;

import dev.klamm.log.io.FileSlice;
import dev.klamm.log.io.LogSlice;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.concurrent.atomic.AtomicInteger;

/** A slice whose parts go to several responses. It is released once its owner and all parts have been. */
final class SharedSlice {
    private final LogSlice whole;
    private final AtomicInteger users = new AtomicInteger(1);

    SharedSlice(LogSlice whole) {
        this.whole = whole;
    }

    LogSlice cut(int position, int sizeBytes, int firstBatchBytes) {
        users.incrementAndGet();
        return whole instanceof FileSlice file
                ? new FilePart(file, position, sizeBytes, firstBatchBytes)
                : new Part(position, sizeBytes, firstBatchBytes);
    }

    void release() {
        if (users.decrementAndGet() == 0) {
            whole.release();
        }
    }

    private class Part implements LogSlice {
        final int startBytes;
        private final int sizeBytes;
        private final int firstBatchBytes;

        Part(int startBytes, int sizeBytes, int firstBatchBytes) {
            this.startBytes = startBytes;
            this.sizeBytes = sizeBytes;
            this.firstBatchBytes = firstBatchBytes;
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
            whole.copyTo(target, startBytes + skipBytes);
        }

        @Override
        public void release() {
            SharedSlice.this.release();
        }
    }

    private final class FilePart extends Part implements FileSlice {
        private final FileSlice file;

        FilePart(FileSlice file, int startBytes, int sizeBytes, int firstBatchBytes) {
            super(startBytes, sizeBytes, firstBatchBytes);
            this.file = file;
        }

        @Override
        public FileChannel channel() {
            return file.channel();
        }

        @Override
        public long position() {
            return file.position() + startBytes;
        }
    }
}
