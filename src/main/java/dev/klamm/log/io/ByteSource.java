package dev.klamm.log.io;

import java.io.IOException;
import java.nio.ByteBuffer;

/** Positioned reads of one file, as {@link FileChannel#read(ByteBuffer, long)} does them. */
public interface ByteSource {
    /** Blocks. Returns how many bytes it has read, or -1 if it has none at that position. */
    int read(ByteBuffer target, long position) throws IOException;
}
