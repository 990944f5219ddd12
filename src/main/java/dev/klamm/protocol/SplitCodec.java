package dev.klamm.protocol;

import java.util.function.Supplier;
import org.apache.kafka.common.protocol.Readable;
import org.apache.kafka.common.protocol.Writable;
import org.jspecify.annotations.Nullable;

/** Uses one codec from a version on, and below it another, which is built only if an old client ever comes. */
final class SplitCodec<M> implements MessageCodec<M> {
    private final short firstCurrentVersion;
    private final MessageCodec<M> current;
    private final Supplier<MessageCodec<M>> buildOld;
    private volatile @Nullable MessageCodec<M> old;

    SplitCodec(short firstCurrentVersion, MessageCodec<M> current, Supplier<MessageCodec<M>> buildOld) {
        this.firstCurrentVersion = firstCurrentVersion;
        this.current = current;
        this.buildOld = buildOld;
    }

    @Override
    public M read(Readable in, short version) {
        return codecFor(version).read(in, version);
    }

    @Override
    public void write(M message, Writable out, short version) {
        codecFor(version).write(message, out, version);
    }

    private MessageCodec<M> codecFor(short version) {
        if (version >= firstCurrentVersion) {
            return current;
        }
        MessageCodec<M> built = old;
        if (built == null) {
            built = buildOld.get();
            old = built;
        }
        return built;
    }
}
