package dev.klamm.config;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.kafka.common.utils.Utils;

/** Flushes a directory's ancestors. Without their entries on disk, even a flushed file is lost in a power cut. */
public final class ParentDirectories {
    private ParentDirectories() {}

    /**
     * Makes the directory's own name durable, and the names of the directories that were created to hold it. Blocks.
     */
    public static void sync(Path directory) throws IOException {
        Path parent = directory.toRealPath().getParent();
        // This process has created nothing in a directory that it cannot write to.
        while (parent != null && Files.isWritable(parent) && Files.isReadable(parent)) {
            try {
                Utils.flushDir(parent);
            } catch (IOException unsupported) {
                return; // Some file systems above a mount point have no fsync. A failing disk shows at its next write.
            }
            parent = parent.getParent();
        }
    }
}
