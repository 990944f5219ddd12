package dev.klamm.restore;

import dev.klamm.backup.CopyFileTime;
import dev.klamm.backup.CopyFiles;
import dev.klamm.backup.CopyFiles.Origin;
import dev.klamm.backup.CopyStamp;
import dev.klamm.backup.MetadataCopy;
import dev.klamm.zookeeper.znode.ZnodePaths;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A file with a copy of the metadata, from which a restore could start. */
record CopySource(String path, CopyStamp stamp) {
    static CopySource of(Path file, CopyStamp stamp) {
        return new CopySource(file.toString(), stamp);
    }

    /** The usable copies in the directories, of any cluster. {@code onDamaged} gets a sentence on each other one. */
    static List<CopySource> in(List<Path> logDirs, Consumer<String> onDamaged) throws IOException {
        List<CopySource> found = new ArrayList<>();
        for (Path logDir : logDirs) {
            for (Path file : CopyFiles.in(logDir)) {
                try {
                    found.add(of(file, CopyFiles.stampOf(file)));
                } catch (AccessDeniedException notTheOwner) {
                    throw notTheOwner;
                } catch (IOException e) {
                    onDamaged.accept(file + " is not used: " + e.getMessage() + ".");
                }
            }
        }
        return found;
    }

    /**
     * The cluster's copies that no other includes, the best first. There are several only if a ZooKeeper was put back
     * to an older state and then used.
     */
    static List<CopySource> latestOf(@Nullable String clusterId, List<CopySource> sources) {
        List<CopySource> latest = new ArrayList<>();
        List<CopySource> own = sources.stream()
                .filter(source -> source.stamp.clusterId().equals(clusterId))
                .toList();
        for (CopySource source : own.stream().sorted(bestFirst(own)).toList()) {
            if (latest.stream().noneMatch(better -> better.stamp.includes(source.stamp))) {
                latest.add(source);
            }
        }
        return latest;
    }

    /**
     * The newest comes first. Where none includes all others, it is the one that lacks changes of the fewest brokers,
     * since a single broker that runs on an older ZooKeeper can raise its counter without limit.
     */
    static Comparator<CopySource> bestFirst(List<CopySource> all) {
        Map<Integer, Long> highest = new HashMap<>();
        all.stream()
                .flatMap(source -> source.stamp.counters().stream())
                .forEach(counter -> highest.merge(counter.brokerId(), counter.value(), Math::max));
        return Comparator.<CopySource>comparingLong(source -> highest.entrySet().stream()
                        .filter(counter -> source.stamp.counterOf(counter.getKey()) >= counter.getValue())
                        .count())
                .thenComparingLong(source -> source.stamp.position())
                .thenComparing(CopySource::origin)
                .reversed();
    }

    Origin origin() {
        return CopyFiles.originOf(Path.of(path));
    }

    /** Whether one broker's disks show that settings, ACLs and users may have changed well after the copy. */
    boolean isOutdated(MetadataCopy content, int brokerId, DiskActivity disks) {
        if (!content.znodes().containsKey(ZnodePaths.FINALIZED)) {
            return true; // Kafka may have run since, which keeps no copy and raises no counter.
        }
        boolean hasChanged = disks.counter().confirmed() > stamp.counterOf(brokerId);
        long lateMs = stamp.timeMs() + CopyFileTime.MAX_LAG_MS;
        return switch (origin()) {
            case BACKUP -> true; // Empty disks would show no later change.
            case ZOOKEEPER -> hasChanged || disks.unkeptUntilMs() > 0; // The age of its data is unknown.
            case BROKER -> (hasChanged && disks.counterChangedMs() > lateMs) || disks.unkeptUntilMs() > lateMs;
        };
    }

    MetadataCopy read() throws IOException {
        return MetadataCopy.read(Path.of(path));
    }
}
