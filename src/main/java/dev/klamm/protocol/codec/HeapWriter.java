package dev.klamm.protocol.codec;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;

/** Collects what a codec writes in a byte array. */
public final class HeapWriter extends ByteBufWriter {
    private final ByteBuf buffer = Unpooled.buffer(64);

    @Override
    protected ByteBuf buffer() {
        return buffer;
    }

    public byte[] toBytes() {
        return ByteBufUtil.getBytes(buffer);
    }
}
