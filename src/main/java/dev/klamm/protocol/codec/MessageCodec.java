package dev.klamm.protocol.codec;

import java.nio.ByteBuffer;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.protocol.Readable;
import org.apache.kafka.common.protocol.Writable;

/** Reads and writes one kind of message. Malformed input throws an unchecked exception. */
public interface MessageCodec<M> {
    /** Record batches in the result alias the input; everything else is copied. */
    M read(Readable in, short version);

    void write(M message, Writable out, short version);

    default M read(ByteBuffer in, short version) {
        return read(new ByteBufferAccessor(in), version);
    }

    default byte[] toBytes(M message, short version) {
        var out = new HeapWriter();
        write(message, out, version);
        return out.toBytes();
    }
}
