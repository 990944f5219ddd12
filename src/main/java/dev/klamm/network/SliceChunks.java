package dev.klamm.network;

import dev.klamm.log.io.LogSlice;
import dev.klamm.protocol.BufferPools;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.stream.ChunkedInput;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Feeds a slice to TLS, which cannot send from a file, one piece whenever the socket has room. So a client that does not
 * read ties up one piece. The reads do not wait for a disk, as a worker has brought a cold slice into the page cache.
 */
final class SliceChunks implements ChunkedInput<ByteBuf> {
    private static final int CHUNK_BYTES = 64 * 1024;

    private final LogSlice slice;
    private final int sizeBytes;
    private int sentBytes;
    private boolean closed;

    SliceChunks(LogSlice slice, int sizeBytes) {
        this.slice = slice;
        this.sizeBytes = sizeBytes;
    }

    @Override
    public @Nullable ByteBuf readChunk(ByteBufAllocator unused) throws IOException {
        if (isEndOfInput()) {
            return null;
        }
        int size = Math.min(CHUNK_BYTES, sizeBytes - sentBytes);
        ByteBuf chunk = BufferPools.allocate(size);
        try {
            slice.copyTo(chunk.nioBuffer(0, size), sentBytes);
        } catch (IOException | RuntimeException e) {
            chunk.release();
            throw e;
        }
        sentBytes += size;
        return chunk.writerIndex(size);
    }

    @Deprecated
    @SuppressWarnings("InlineMeSuggester") // Only Netty could call it.
    @Override
    public @Nullable ByteBuf readChunk(ChannelHandlerContext context) throws IOException {
        return readChunk(context.alloc());
    }

    @Override
    public boolean isEndOfInput() {
        return sentBytes == sizeBytes;
    }

    @Override
    public long length() {
        return sizeBytes;
    }

    @Override
    public long progress() {
        return sentBytes;
    }

    @Override
    public void close() {
        if (!closed) {
            closed = true;
            slice.release();
        }
    }
}
