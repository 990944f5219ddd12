package dev.klamm.restore;

import dev.klamm.backup.CopyFiles;
import dev.klamm.backup.CopyStamp;
import dev.klamm.backup.MetadataCopy;
import dev.klamm.log.dir.MetadataCounterFiles.Bounds;
import dev.klamm.zookeeper.znode.ZnodePaths;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A file with a copy of the metadata, from which a restore could start. */
record CopySource(String path, CopyStamp stamp) {
    /** A broker's copy trails the metadata by seconds. One that trails by more had failed to be written. */
    private static final long MAX_LAG_MS = 60_000;

    /** In order of preference, among copies at the same position. */
    enum Origin {
        BACKUP,
        BROKER,
        /** What ZooKeeper itself held before a restore. */
        ZOOKEEPER
    }

    static final Comparator<CopySource> OLDEST_FIRST = Comparator.<CopySource>comparingLong(
                    source -> source.stamp.position())
            .thenComparing(CopySource::origin);

    /** The usable copies in the directories, of any cluster. {@code onDamaged} gets a sentence on each other one. */
    static List<CopySource> in(List<Path> logDirs, Consumer<String> onDamaged) throws IOException {
        List<CopySource> found = new ArrayList<>();
        for (Path logDir : logDirs) {
            for (Path file : CopyFiles.in(logDir)) {
                try {
                    found.add(new CopySource(file.toString(), CopyFiles.stampOf(file)));
                } catch (AccessDeniedException notTheOwner) {
                    throw notTheOwner;
                } catch (IOException e) {
                    onDamaged.accept(file + " is not used: " + e.getMessage() + ".");
                }
            }
        }
        return found;
    }

    static Optional<CopySource> newestOf(@Nullable String clusterId, List<CopySource> sources) {
        return sources.stream()
                .filter(source -> source.stamp.clusterId().equals(clusterId))
                .max(OLDEST_FIRST);
    }

    Origin origin() {
        // Not parsed as a path, since it may be of another machine.
        if (path.endsWith(CopyFiles.BACKUP)) {
            return Origin.BACKUP;
        }
        return path.replaceFirst("\\d+$", "").endsWith(CopyFiles.REPLACED) ? Origin.ZOOKEEPER : Origin.BROKER;
    }

    /**
     * Whether settings, ACLs and users may have changed since the copy, other than in its last moments, given one
     * broker's metadata counter and the time of its last change.
     */
    boolean isOutdated(MetadataCopy content, int brokerId, Bounds counter, long counterChangedMs) {
        if (!content.znodes().containsKey(ZnodePaths.FINALIZED)) {
            return true; // Kafka may have run since, which keeps no copy and raises no counter.
        }
        boolean hasChanged = counter.confirmed() > stamp.counterOf(brokerId);
        return switch (origin()) {
            case BACKUP -> true; // Empty disks would show no later change.
            case ZOOKEEPER -> hasChanged;
            case BROKER -> hasChanged && counterChangedMs > stamp.timeMs() + MAX_LAG_MS;
        };
    }

    MetadataCopy read() throws IOException {
        return MetadataCopy.read(Path.of(path));
    }
}
