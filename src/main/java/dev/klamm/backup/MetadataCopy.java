package dev.klamm.backup;

import dev.klamm.log.io.FileOps;
import dev.klamm.zookeeper.znode.TopicDeletionZnode;
import dev.klamm.zookeeper.znode.TopicZnode;
import dev.klamm.zookeeper.znode.ZnodePaths;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;

/**
 * A copy or a backup in the heap. Only commands and a restore hold one.
 *
 * @param znodes the data of the {@link CopiedZnodes}, by path
 */
public record MetadataCopy(CopyStamp stamp, SortedMap<String, byte[]> znodes) {
    /** As of the file's last intact commit, since a crash may tear the end of a broker's own copy. */
    public static MetadataCopy read(Path file) throws IOException {
        SortedMap<String, byte[]> znodes = new TreeMap<>();
        return new MetadataCopy(readInto(znodes, file).stamp(), znodes);
    }

    /** For a backup. Throws if any byte of it is damaged. */
    public static MetadataCopy readWhole(Path file) throws IOException {
        SortedMap<String, byte[]> znodes = new TreeMap<>();
        CopyFormat.Ending ending = readInto(znodes, file);
        if (!ending.isWhole()) {
            throw new IOException("its end is damaged or cut short");
        }
        return new MetadataCopy(ending.stamp(), znodes);
    }

    /** Writes a snapshot with no journal, atomically and durably. It replaces the file, if there is one. */
    public void writeTo(Path file) throws IOException {
        Path temporary = FileOps.withSuffix(file, "." + UUID.randomUUID() + FileOps.TEMPORARY);
        try {
            var writer = new CopyWriter(file, temporary);
            writer.add(znodes.entrySet().stream()
                    .map(znode -> new ZnodeChange(znode.getKey(), znode.getValue()))
                    .toList());
            writer.commit(stamp);
        } finally {
            Files.deleteIfExists(temporary);
        }
    }

    /** The topics that are not being deleted, by name. One whose znode is malformed counts as unknown. */
    public SortedMap<String, TopicZnode> topics() {
        return topicsWhere(false);
    }

    /** The topics whose deletion has been requested, by name. */
    public SortedMap<String, TopicZnode> deletedTopics() {
        return topicsWhere(true);
    }

    /** The brokers that ran, or that had a replica of a topic. */
    public SortedSet<Integer> brokers() {
        SortedSet<Integer> brokers = new TreeSet<>(stamp.liveBrokers());
        topics().values()
                .forEach(topic -> topic.partitions().values().forEach(replicas -> brokers.addAll(replicas.all())));
        return brokers;
    }

    /** A view of the znode's descendants. */
    public static SortedMap<String, byte[]> below(String path, SortedMap<String, byte[]> znodes) {
        return znodes.subMap(path + '/', path + (char) ('/' + 1));
    }

    private SortedMap<String, TopicZnode> topicsWhere(boolean deleted) {
        SortedMap<String, TopicZnode> topics = new TreeMap<>();
        below(ZnodePaths.TOPICS, znodes).forEach((path, data) -> {
            String name = path.substring(ZnodePaths.TOPICS.length() + 1);
            byte[] marker = znodes.get(ZnodePaths.deleteTopic(name));
            try {
                TopicZnode topic = TopicZnode.parse(data);
                if (deleted
                        == (marker != null && TopicDeletionZnode.parse(marker).isMeantFor(topic.id()))) {
                    topics.put(name, topic);
                }
            } catch (IllegalArgumentException malformed) {
                // Skipped, so that one bad znode does not hide the others.
            }
        });
        return topics;
    }

    private static CopyFormat.Ending readInto(Map<String, byte[]> znodes, Path file) throws IOException {
        List<ZnodeChange> uncommitted = new ArrayList<>();
        return CopyFormat.read(file, frame -> {
            uncommitted.addAll(frame.changes());
            if (!frame.stamps().isEmpty()) {
                uncommitted.forEach(change -> znodes.compute(change.path(), (path, earlier) -> change.data()));
                uncommitted.clear();
            }
        });
    }
}
