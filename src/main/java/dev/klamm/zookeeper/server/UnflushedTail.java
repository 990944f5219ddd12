package dev.klamm.zookeeper.server;

import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import org.apache.kafka.common.utils.Utils;
import org.apache.zookeeper.server.persistence.Util;
import org.jspecify.annotations.Nullable;

/**
 * The part of ZooKeeper's transaction log that was appended after its last successful flush, and so was never
 * acknowledged by this server. It is cut off on failure: ZooKeeper cannot load some torn ends, and after a failed
 * fsync the page cache shows whole transactions that the disk lacks.
 */
final class UnflushedTail {
    /** Magic number, version and database id. */
    private static final int FILE_HEADER_BYTES = 16;
    /** Checksum and length before a transaction, and a marker after it. */
    private static final int FRAME_BYTES = 13;

    private record Start(Path file, long position) {}

    private final Path directory;
    /** Where the tail begins in each of its files, the oldest first. */
    private final Deque<Start> starts = new ArrayDeque<>();

    private @Nullable Path file;
    private long position;

    UnflushedTail(Path directory) {
        this.directory = directory;
    }

    /** Must be called before the append, which may fail half way. */
    void onAppend(long zxid, int sizeBytes) {
        if (file == null) {
            file = directory.resolve(Util.makeLogName(zxid));
            starts.add(new Start(file, 0));
            position = FILE_HEADER_BYTES;
        } else if (starts.isEmpty()) {
            starts.add(new Start(file, position));
        }
        position += FRAME_BYTES + sizeBytes;
    }

    void onRoll() {
        file = null;
    }

    /** Whether the directory must be flushed too. */
    boolean hasNewFile() {
        return !starts.isEmpty() && starts.getLast().position() == 0;
    }

    void clear() {
        starts.clear();
    }

    /** The log must be closed. The newest file is handled first, so that a crash in between leaves no gap. */
    void truncate() throws IOException {
        while (!starts.isEmpty()) {
            Start start = starts.getLast();
            if (start.position() > 0) {
                try (FileChannel log = FileChannel.open(start.file(), WRITE)) {
                    log.truncate(start.position()).force(true);
                }
            } else {
                Files.deleteIfExists(start.file());
                Utils.flushDir(directory);
            }
            starts.removeLast();
        }
    }
}
