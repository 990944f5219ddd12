package dev.klamm.protocol;

import java.util.function.Supplier;
import org.apache.kafka.common.protocol.Message;
import org.apache.kafka.common.protocol.ObjectSerializationCache;
import org.apache.kafka.common.protocol.Readable;
import org.apache.kafka.common.protocol.Writable;

/** The codec of a message that kafka-clients generates. */
record GeneratedCodec<M extends Message>(Supplier<M> empty) implements MessageCodec<M> {
    @Override
    public M read(Readable in, short version) {
        M message = empty.get();
        message.read(in, version);
        return message;
    }

    @Override
    public void write(M message, Writable out, short version) {
        var cache = new ObjectSerializationCache();
        message.size(cache, version); // Writing takes encoded strings from the cache, which only sizing fills.
        message.write(out, cache, version);
    }
}
