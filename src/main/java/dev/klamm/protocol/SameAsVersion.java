package dev.klamm.protocol;

import org.apache.kafka.common.protocol.Readable;
import org.apache.kafka.common.protocol.Writable;

/** The codec of a dropped version whose layout is that of one that kafka-clients still has. */
record SameAsVersion<M>(int kept, MessageCodec<M> codec) implements MessageCodec<M> {
    @Override
    public M read(Readable in, short version) {
        return codec.read(in, (short) kept);
    }

    @Override
    public void write(M message, Writable out, short version) {
        codec.write(message, out, (short) kept);
    }
}
