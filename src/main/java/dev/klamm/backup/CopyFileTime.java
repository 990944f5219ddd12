package dev.klamm.backup;

import dev.klamm.log.dir.LogInventory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;

/**
 * Shows by file times that a release has run which keeps neither a copy nor a metadata counter. Every release writes
 * the checkpoint of high watermarks as records arrive. Only one that keeps a copy moves that file's time along.
 */
public final class CopyFileTime {
    /** A broker's copy trails by seconds. One that trails by more was not being kept. */
    public static final long MAX_LAG_MS = 60_000;

    private CopyFileTime() {}

    /** The time of day until which records were written while no copy was kept, or 0 if there is no sign of that. */
    public static long unkeptUntilMs(List<Path> logDirs) {
        long writtenMs =
                logDirs.stream().mapToLong(LogInventory::checkpointedMs).max().orElse(0);
        long keptMs = logDirs.stream().mapToLong(CopyFileTime::ofCopyIn).max().orElse(0);
        return writtenMs > keptMs + MAX_LAG_MS ? writtenMs : 0;
    }

    /** Returns whether it has changed the time of the directory's copy. It never does while no record arrives. */
    static boolean followCheckpoint(Path logDir) {
        long writtenMs = LogInventory.checkpointedMs(logDir);
        if (writtenMs <= ofCopyIn(logDir)) {
            return false;
        }
        try {
            Files.setLastModifiedTime(logDir.resolve(CopyFiles.CURRENT), FileTime.fromMillis(writtenMs));
            return true;
        } catch (IOException absentOrReadOnly) {
            return false; // At worst a current copy counts as outdated.
        }
    }

    private static long ofCopyIn(Path logDir) {
        return logDir.resolve(CopyFiles.CURRENT).toFile().lastModified();
    }
}
