package dev.klamm.protocol.codec;

import java.lang.reflect.Constructor;
import org.apache.kafka.common.protocol.Message;
import org.apache.kafka.common.protocol.ObjectSerializationCache;
import org.apache.kafka.common.protocol.Readable;
import org.apache.kafka.common.protocol.Writable;
import org.jspecify.annotations.Nullable;

/**
 * The codec of a message that kafka-clients generates. It knows the class by name and loads it on first use, since
 * loading those of all APIs would slow every start.
 */
public final class GeneratedCodec<M extends Message> implements MessageCodec<M> {
    private final String simpleName;
    private volatile @Nullable Constructor<?> constructor;

    public GeneratedCodec(String simpleName) {
        this.simpleName = simpleName;
    }

    @Override
    public M read(Readable in, short version) {
        M message = newMessage();
        message.read(in, version);
        return message;
    }

    @Override
    public void write(M message, Writable out, short version) {
        var cache = new ObjectSerializationCache();
        message.size(cache, version); // Writing takes encoded strings from the cache, which only sizing fills.
        message.write(out, cache, version);
    }

    @SuppressWarnings("unchecked") // A test reads every API's messages as the types that Apis declares.
    M newMessage() {
        try {
            Constructor<?> known = constructor;
            if (known == null) {
                known = Class.forName("org.apache.kafka.common.message." + simpleName)
                        .getConstructor();
                constructor = known;
            }
            return (M) known.newInstance();
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("kafka-clients has no " + simpleName, e);
        }
    }
}
