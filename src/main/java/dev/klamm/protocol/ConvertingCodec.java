package dev.klamm.protocol;

import org.apache.kafka.common.protocol.Readable;
import org.apache.kafka.common.protocol.Writable;

/** Puts a current message {@code M} on the wire in the old layout {@code O}, so that no handler sees that layout. */
abstract class ConvertingCodec<O extends Record, M> implements MessageCodec<M> {
    private final RecordCodec<O> layout;

    ConvertingCodec(Class<O> oldType) {
        layout = new RecordCodec<>(oldType, RecordCodec.NEVER_FLEXIBLE);
    }

    abstract M upgrade(O old);

    abstract O downgrade(M message);

    @Override
    public final M read(Readable in, short version) {
        return upgrade(layout.read(in, version));
    }

    @Override
    public final void write(M message, Writable out, short version) {
        layout.write(downgrade(message), out, version);
    }
}
