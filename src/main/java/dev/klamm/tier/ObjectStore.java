package dev.klamm.tier;

import dev.klamm.log.MemorySlice;
import dev.klamm.log.io.LogSlice;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Where the objects lie. Keys are paths with slashes. Every call blocks, and any thread may make it. */
interface ObjectStore extends AutoCloseable {
    /** The store answered, and will say the same until someone mends its settings. */
    final class RefusedException extends IOException {
        private static final long serialVersionUID = 1L;

        RefusedException(String message, @Nullable Throwable cause) {
            super(message, cause);
        }
    }

    /** Returns once the object is durable, and a checksum has shown that the store has these very bytes. */
    void put(String key, LogSlice content) throws IOException;

    /** Exactly that many bytes, or fewer if the object ends before. */
    byte[] get(String key, long position, int sizeBytes) throws IOException;

    /** Does {@link #get} for parts that follow each other, and hands each over as soon as it is there. */
    default void getParts(String key, long position, List<Integer> sizes, Consumer<byte[]> parts) throws IOException {
        long at = position;
        for (int sizeBytes : sizes) {
            parts.accept(get(key, at, sizeBytes));
            at += sizeBytes;
        }
    }

    /** An absent object is no failure. */
    void delete(String key) throws IOException;

    /** Deletes the objects and unfinished uploads below a folder whose keys pass the test, and counts them. */
    int deleteIf(String folder, Predicate<String> test) throws IOException;

    @Override
    void close();

    default void put(String key, byte[] content) throws IOException {
        put(key, new MemorySlice(ByteBuffer.wrap(content)));
    }
}
