package dev.klamm.protocol;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.PooledByteBufAllocator;

/** The pools of direct memory that frames are read into and written from. */
public final class BufferPools {
    private static final int LARGE_BYTES = 512 * 1024;

    private BufferPools() {}

    /** A buffer that grows if more is written to it. */
    public static ByteBuf allocate(int capacityBytes) {
        ByteBufAllocator pool = capacityBytes < LARGE_BYTES ? PooledByteBufAllocator.DEFAULT : LargePool.POOL;
        return pool.directBuffer(capacityBytes);
    }

    /**
     * Netty's chunks of 4 MiB hold only a few large frames, and each new chunk has to be mapped and zeroed. This pool's
     * hold 32 MiB. It is created for the first large frame, so an idle broker does not pay for it.
     */
    private static final class LargePool {
        private static final int PAGE_BYTES = 8192;
        private static final int LOG2_PAGES_PER_CHUNK = 12;

        static final ByteBufAllocator POOL =
                new PooledByteBufAllocator(true, 0, 1, PAGE_BYTES, LOG2_PAGES_PER_CHUNK, 0, 0, false);

        @SuppressWarnings("UnusedVariable") // Netty frees a chunk as soon as it is empty. This keeps the first one.
        private static final ByteBuf KEEPS_FIRST_CHUNK = POOL.directBuffer(1);
    }
}
