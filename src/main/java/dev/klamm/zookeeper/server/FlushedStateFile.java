package dev.klamm.zookeeper.server;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.UnaryOperator;

/** The file of a {@link FlushedState}. It lies among ZooKeeper's own, so that it moves with them. Thread-safe. */
final class FlushedStateFile {
    static final String NAME = "flushed";

    private final Path file;
    private volatile FlushedState state;

    FlushedStateFile(Path database) throws IOException {
        file = database.resolve(NAME);
        state = Files.exists(file)
                ? FlushedState.parse(Files.readAllBytes(file)).orElse(FlushedState.UNKNOWN)
                : FlushedState.UNKNOWN;
    }

    FlushedState state() {
        return state;
    }

    /**
     * For a change that follows what it describes to the disk. It needs no flush of its own, since the earlier state
     * that a power cut would leave only demands less.
     */
    void update(UnaryOperator<FlushedState> change) throws IOException {
        write(change, "rw");
    }

    /** For a change that must be on disk before ZooKeeper's files change, or it would take them for damaged. */
    void updateDurably(UnaryOperator<FlushedState> change) throws IOException {
        write(change, "rwd");
    }

    /** Uses no channel, since ZooKeeper interrupts its threads to stop them. */
    private synchronized void write(UnaryOperator<FlushedState> change, String mode) throws IOException {
        FlushedState next = change.apply(state);
        if (!next.equals(state)) {
            try (var out = new RandomAccessFile(file.toFile(), mode)) {
                out.write(next.toBytes());
            }
            state = next;
        }
    }
}
