package dev.klamm.tier;

import dev.klamm.log.MemorySlice;
import dev.klamm.log.io.LogSlice;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The remote store. Keys are paths with slashes. Every call blocks, and any thread may make it. */
interface ObjectStore extends AutoCloseable {
    /** The store rejected the request, and will do so again until its settings are fixed. */
    final class RefusedException extends IOException {
        private static final long serialVersionUID = 1L;

        RefusedException(String message, @Nullable Throwable cause) {
            super(message, cause);
        }
    }

    /** Returns once the object is durable, and a checksum has shown that the store has exactly these bytes. */
    void put(String key, LogSlice content) throws IOException;

    /** Exactly that many bytes, or fewer if the object ends before. */
    byte[] get(String key, long position, int sizeBytes) throws IOException;

    /** Does {@link #get} for consecutive parts, and passes each on as soon as it arrives. */
    default void getParts(String key, long position, List<Integer> sizes, Consumer<byte[]> parts) throws IOException {
        long at = position;
        for (int sizeBytes : sizes) {
            parts.accept(get(key, at, sizeBytes));
            at += sizeBytes;
        }
    }

    /** The keys directly below a folder, which is empty for the root. Those of folders end with a slash. */
    List<String> list(String folder) throws IOException;

    /** Succeeds if the object does not exist. */
    void delete(String key) throws IOException;

    /** Deletes the objects and unfinished uploads below a folder whose keys pass the test, and counts them. */
    int deleteIf(String folder, Predicate<String> test) throws IOException;

    @Override
    void close();

    default void put(String key, byte[] content) throws IOException {
        put(key, new MemorySlice(ByteBuffer.wrap(content)));
    }
}
