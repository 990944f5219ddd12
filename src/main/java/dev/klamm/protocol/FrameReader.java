package dev.klamm.protocol;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.DefaultMaxMessagesRecvByteBufAllocator;
import io.netty.channel.RecvByteBufAllocator;
import java.nio.ByteBuffer;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Splits one socket's bytes into length-prefixed frames, in place. The socket reads straight into this reader's buffer,
 * so bytes are copied only when a frame runs over a buffer's end: then its beginning moves to a buffer with room for
 * the rest. A connection with nothing unread has no buffer. For use on the channel's event loop.
 */
public final class FrameReader {
    /** The first buffer of a read. It is the largest size that Netty caches for each thread. */
    public static final int SMALL_BUFFER_BYTES = 32 * 1024;
    /** The buffer size for a sender whose data fills each buffer. */
    public static final int BULK_BUFFER_BYTES = 256 * 1024;

    private static final int MAX_READS_PER_TURN = 16;
    private static final int GROWTH_FACTOR = 4;

    private final int maxPreallocatedBytes;
    private final IntConsumer onMemoryChange;
    private @Nullable Block block;
    private int readStart;

    /**
     * Creates a reader with no buffer.
     *
     * @param maxPreallocatedBytes how much of a frame's claimed length is allocated at once; beyond that, the buffer
     *     grows only as bytes arrive
     * @param onMemoryChange receives each buffer's size when it is allocated, and the negated size when it is freed
     */
    public FrameReader(int maxPreallocatedBytes, IntConsumer onMemoryChange) {
        this.maxPreallocatedBytes = maxPreallocatedBytes;
        this.onMemoryChange = onMemoryChange;
    }

    /**
     * Takes ownership of what the channel read, and reports its size to {@code onBytes}. Bytes that arrive in another
     * buffer, as decrypted ones do, are copied in pieces that fit the free space. Each piece is reported, so that the
     * callback can call {@link #grow} as after any read. Otherwise the buffer grows only enough for these bytes.
     */
    @SuppressWarnings("ReferenceEquality") // Buffers are equal by content.
    void onRead(ByteBuf bytes, IntConsumer onBytes) {
        if (block != null && bytes == block.bytes) {
            int count = bytes.writerIndex() - readStart;
            bytes.release();
            onBytes.accept(count);
            return;
        }
        try {
            while (bytes.isReadable()) {
                if (!hasRoom()) {
                    reallocate(Math.max(SMALL_BUFFER_BYTES, unreadBytes() + bytes.readableBytes()));
                }
                ByteBuf room = requireNonNull(block).bytes;
                int count = Math.min(bytes.readableBytes(), room.writableBytes());
                room.writeBytes(bytes, count);
                onBytes.accept(count);
            }
        } finally {
            bytes.release();
        }
    }

    public boolean hasLength() {
        return unreadBytes() >= Integer.BYTES;
    }

    /** The next frame's length prefix. The caller must validate it before it takes the frame. */
    public int claimedBytes() {
        ByteBuf bytes = requireNonNull(block).bytes;
        return bytes.getInt(bytes.readerIndex());
    }

    public boolean hasFrame() {
        return hasLength() && claimedBytes() <= unreadBytes() - Integer.BYTES;
    }

    /** As much of the next frame as has arrived, after its length. The view is valid until the next call. */
    public ByteBuffer peek() {
        Block current = requireNonNull(block);
        int start = current.bytes.readerIndex() + Integer.BYTES;
        int length = Math.min(claimedBytes(), current.bytes.writerIndex() - start);
        return current.view.limit(start + length).position(start);
    }

    /** Keeps the next frame's bytes valid until the result is run, which must happen exactly once. */
    public Runnable hold() {
        Block current = requireNonNull(block);
        current.holders++;
        return current;
    }

    /** Consumes the next frame. */
    public void skipFrame() {
        requireNonNull(block).bytes.skipBytes(Integer.BYTES + claimedBytes());
    }

    /** Zero without a buffer. */
    public int capacityBytes() {
        return block == null ? 0 : block.bytes.capacity();
    }

    /** Whether the next read needs no further memory. */
    public boolean hasRoom() {
        return block != null && block.bytes.isWritable();
    }

    /** Moves the unread bytes to a new buffer of at least {@code minCapacityBytes}, with room for more. */
    public void grow(int minCapacityBytes) {
        long unread = unreadBytes();
        long wanted = hasLength() && !hasFrame()
                ? Math.min(
                        (long) Integer.BYTES + claimedBytes(), Math.max(maxPreallocatedBytes, unread * GROWTH_FACTOR))
                : unread * 2;
        reallocate((int) Math.min(Integer.MAX_VALUE, Math.max(minCapacityBytes, wanted)));
    }

    /** Releases the buffer if all of it has been read. */
    public void trim() {
        if (unreadBytes() == 0) {
            clear();
        }
    }

    /** Drops whatever is unread. Frames that are held stay valid. */
    public void clear() {
        Block dropped = block;
        block = null;
        if (dropped != null) {
            dropped.run();
        }
    }

    /** Makes a channel read into this reader's buffers. */
    RecvByteBufAllocator asReceiveAllocator() {
        return new DefaultMaxMessagesRecvByteBufAllocator(MAX_READS_PER_TURN) {
            @Override
            public ExtendedHandle newHandle() {
                return new MaxMessageHandle() {
                    @Override
                    public ByteBuf allocate(ByteBufAllocator unused) {
                        ByteBuf room = writableBuffer();
                        readStart = room.writerIndex();
                        return room.retain();
                    }

                    @Override
                    public int guess() {
                        return SMALL_BUFFER_BYTES;
                    }
                };
            }
        };
    }

    private void reallocate(int capacityBytes) {
        var grown = new Block(capacityBytes);
        if (block != null) {
            grown.bytes.writeBytes(block.bytes);
        }
        clear();
        block = grown;
    }

    private ByteBuf writableBuffer() {
        if (!hasRoom()) {
            grow(SMALL_BUFFER_BYTES);
        }
        return requireNonNull(block).bytes;
    }

    private int unreadBytes() {
        return block == null ? 0 : block.bytes.readableBytes();
    }

    /** A buffer that the reader shares with the holders of its frames. {@link #run} releases one reference. */
    private final class Block implements Runnable {
        final ByteBuf bytes;
        final ByteBuffer view;
        int holders = 1;

        Block(int capacityBytes) {
            bytes = BufferPools.allocate(capacityBytes);
            view = bytes.nioBuffer(0, capacityBytes);
            onMemoryChange.accept(capacityBytes);
        }

        @Override
        public void run() {
            if (--holders == 0) {
                bytes.release();
                onMemoryChange.accept(-view.capacity());
            } else if (holders < 0) {
                throw new IllegalStateException("A frame was released twice");
            }
        }
    }
}
