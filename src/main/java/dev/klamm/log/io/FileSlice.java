package dev.klamm.log.io;

import java.nio.channels.FileChannel;

/** A slice that can be sent from its file with sendfile. */
public interface FileSlice extends LogSlice {
    /** Shared with other readers: use positional calls, and never close it. */
    FileChannel channel();

    long position();
}
