package dev.klamm.protocol;

import io.netty.buffer.Unpooled;
import java.util.Comparator;
import java.util.List;

/** Exposes package-private parts of this package to the tests of others. */
public final class ProtocolTestAccess {
    private ProtocolTestAccess() {}

    /** Every request type that is declared, by key. */
    public static List<Api<?, ?>> apis() {
        return ApisTest.constants()
                .<Api<?, ?>>map(constant -> {
                    try {
                        return (Api<?, ?>) constant.get(null);
                    } catch (IllegalAccessException e) {
                        throw new IllegalStateException(e);
                    }
                })
                .sorted(Comparator.comparing(Api::key))
                .toList();
    }

    /** As if a socket had read the bytes. */
    public static void feed(FrameReader reader, byte[] bytes, int from, int count) {
        reader.onRead(Unpooled.wrappedBuffer(bytes, from, count), taken -> {});
    }
}
