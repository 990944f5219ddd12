package dev.klamm.backup;

import dev.klamm.log.io.FileOps;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** The files in a log directory that hold a copy. They are no folders, since Kafka would not start beside one. */
public final class CopyFiles {
    /** The broker's own copy. */
    public static final String CURRENT = ".klamm-metadata";

    /** The backup that was given to {@code klamm restore}, until that restore is over. */
    public static final String BACKUP = CURRENT + "-backup";

    /** A copy of the broker's that its ZooKeeper may not replace, since it is newer or of another cluster. */
    private static final String KEPT = CURRENT + "-kept-";

    /** What ZooKeeper held before a restore. */
    public static final String REPLACED = CURRENT + "-replaced-";

    /** The broker's own copy from before a restore. Only an operator uses it. */
    private static final String PREVIOUS = CURRENT + "-previous-";

    /** Where a copy came from. Among copies at the same position, a restore prefers the later of these. */
    public enum Origin {
        BACKUP,
        BROKER,
        /** What ZooKeeper itself held before a restore. */
        ZOOKEEPER
    }

    private CopyFiles() {}

    public static Origin originOf(Path file) {
        String name = file.getFileName().toString();
        if (name.equals(BACKUP)) {
            return Origin.BACKUP;
        }
        return name.startsWith(REPLACED) ? Origin.ZOOKEEPER : Origin.BROKER;
    }

    /** Every file of the directory that should hold a copy from which a restore may start. */
    public static List<Path> in(Path logDir) throws IOException {
        return FileOps.list(logDir).stream()
                .filter(file -> {
                    String name = file.getFileName().toString();
                    return name.startsWith(CURRENT) && !name.startsWith(PREVIOUS) && !name.endsWith(FileOps.TEMPORARY);
                })
                .sorted()
                .toList();
    }

    /** The stamp that {@link MetadataCopy#read} would give. It keeps no znode in the heap. */
    public static CopyStamp stampOf(Path file) throws IOException {
        return CopyFormat.read(file, frame -> {}).stamp();
    }

    public static Path replaced(Path logDir, CopyStamp stamp) {
        return logDir.resolve(REPLACED + stamp.position());
    }

    public static Path previous(Path logDir, CopyStamp stamp) {
        return logDir.resolve(PREVIOUS + stamp.timeMs());
    }

    static Path kept(Path logDir, CopyStamp stamp) {
        return logDir.resolve(KEPT + stamp.timeMs());
    }
}
