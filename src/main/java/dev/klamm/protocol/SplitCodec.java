package dev.klamm.protocol;

import org.apache.kafka.common.protocol.Readable;
import org.apache.kafka.common.protocol.Writable;

/** Uses one codec up to a version, and another after it. */
record SplitCodec<M>(short lastOldVersion, MessageCodec<M> old, MessageCodec<M> current) implements MessageCodec<M> {
    @Override
    public M read(Readable in, short version) {
        return (version <= lastOldVersion ? old : current).read(in, version);
    }

    @Override
    public void write(M message, Writable out, short version) {
        (version <= lastOldVersion ? old : current).write(message, out, version);
    }
}
