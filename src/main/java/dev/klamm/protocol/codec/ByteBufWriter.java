package dev.klamm.protocol.codec;

import io.netty.buffer.ByteBuf;
import java.nio.ByteBuffer;
import org.apache.kafka.common.protocol.Writable;

/** Lets a codec write into Netty's buffers, which grow as needed. */
public abstract class ByteBufWriter implements Writable {
    /** Where the next field goes. */
    protected abstract ByteBuf buffer();

    @Override
    public void writeByte(byte value) {
        buffer().writeByte(value);
    }

    @Override
    public void writeShort(short value) {
        buffer().writeShort(value);
    }

    @Override
    public void writeInt(int value) {
        buffer().writeInt(value);
    }

    @Override
    public void writeLong(long value) {
        buffer().writeLong(value);
    }

    @Override
    public void writeDouble(double value) {
        buffer().writeDouble(value);
    }

    @Override
    public void writeByteArray(byte[] bytes) {
        buffer().writeBytes(bytes);
    }

    @Override
    public void writeByteBuffer(ByteBuffer bytes) {
        buffer().writeBytes(bytes.duplicate());
    }

    @Override
    public void writeUnsignedVarint(int value) {
        writeSevenBitGroups(Integer.toUnsignedLong(value));
    }

    @Override
    public void writeVarint(int value) {
        writeVarlong(value);
    }

    @Override
    public void writeVarlong(long value) {
        writeSevenBitGroups((value << 1) ^ (value >> 63));
    }

    private void writeSevenBitGroups(long bits) {
        ByteBuf out = buffer();
        long rest = bits;
        for (; (rest & ~0x7fL) != 0; rest >>>= 7) {
            out.writeByte((int) (rest | 0x80));
        }
        out.writeByte((int) rest);
    }
}
