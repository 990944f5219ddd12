package dev.klamm.tier;

import dev.klamm.config.BrokerConfig;
import dev.klamm.log.files.EpochEnd;
import dev.klamm.partition.RemoteLog.Extent;
import dev.klamm.zookeeper.ZooKeeperClient;
import dev.klamm.zookeeper.znode.Znode;
import dev.klamm.zookeeper.znode.ZnodePaths;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * Rebuilds the {@link RemoteLogHead}s from the store, for a restore of ZooKeeper. A copy of a head is soon of no use,
 * since each upload deletes the manifest that it names. No leader may run meanwhile. It blocks, and changes no object.
 */
public final class RemoteLogHeadSearch implements AutoCloseable {
    private static final Pattern PARTITION_FOLDER = Pattern.compile(".*/(\\d{1,9})-\\p{XDigit}+/");
    private static final int MANIFEST_HEADER_BYTES = Short.BYTES + Integer.BYTES;
    private static final List<String> KINDS = List.of(ObjectName.LOG, ObjectName.INDEX, ObjectName.SNAPSHOT);

    /** A manifest, and the keys of its segments' objects that the store lacks. */
    private record Found(ObjectName name, ChecksummedRange object, SegmentManifest content, List<String> missing) {
        /**
         * A leader builds on the committed manifest, so the latest term's are the right ones. Of those, one that was
         * never committed is as good as any, since it lists only committed records, unless the removal of its objects
         * has begun.
         */
        static final Comparator<Found> LATEST = Comparator.comparing(Found::hasAllRecords)
                .thenComparingLong(found -> found.name.term())
                .thenComparing(found -> found.missing.isEmpty())
                .thenComparingLong(Found::endOffset)
                .thenComparingInt(found -> found.content.segments().size());

        boolean hasAllRecords() {
            return missing.stream().noneMatch(key -> key.endsWith(ObjectName.LOG));
        }

        long endOffset() {
            return content.segments().stream()
                    .mapToLong(RemoteSegment::endOffset)
                    .reduce(name.offset(), Math::max);
        }
    }

    private final ObjectStore store;
    private final Consumer<String> warnings;

    /** Throws {@link StartupException} if the store's settings are wrong. {@code warnings} gets sentences. */
    public RemoteLogHeadSearch(BrokerConfig config, int brokerId, Consumer<String> warnings) {
        this(ObjectStores.open(config, brokerId), warnings);
    }

    RemoteLogHeadSearch(ObjectStore store, Consumer<String> warnings) {
        this.store = store;
        this.warnings = warnings;
    }

    /**
     * The data of the head znodes, by topic and partition. A partition with no usable manifest has no entry, and
     * neither has a topic with no such partition, or one whose objects are being deleted.
     *
     * @param copied the znodes of the newest copy, by path
     */
    public Map<Uuid, Map<Integer, byte[]>> find(Set<Uuid> topicIds, Map<String, byte[]> copied) throws IOException {
        Set<String> topicFolders = Set.copyOf(store.list(""));
        Map<Uuid, Map<Integer, byte[]>> found = new HashMap<>();
        for (Uuid id : topicIds) {
            String path = ZnodePaths.TIER + "/" + id + "/";
            if (topicFolders.contains(id + "/") && !copied.containsKey(path + RemoteLogHeadStore.DELETED)) {
                headsOf(id, partition -> parse(copied.get(path + partition)))
                        .forEach((partition, head) -> found.computeIfAbsent(id, first -> new HashMap<>())
                                .put(partition, head.toBytes()));
            }
        }
        return found;
    }

    @Override
    public void close() {
        store.close();
    }

    /** A partition has several folders if it once lost its head. The log goes on from the one that reaches furthest. */
    private Map<Integer, RemoteLogHead> headsOf(Uuid topicId, IntFunction<Optional<RemoteLogHead>> copied)
            throws IOException {
        Map<Integer, RemoteLogHead> heads = new HashMap<>();
        for (String folder : store.list(topicId + "/")) {
            Matcher name = PARTITION_FOLDER.matcher(folder);
            if (name.matches()) {
                int partition = Integer.parseInt(name.group(1));
                headOf(
                                folder,
                                copied.apply(partition)
                                        .filter(head -> head.folder().equals(folder)))
                        .ifPresent(head -> heads.merge(
                                partition,
                                head,
                                BinaryOperator.maxBy(Comparator.comparingLong(
                                        each -> each.extent().endOffset()))));
            }
        }
        return heads;
    }

    private Optional<RemoteLogHead> headOf(String folder, Optional<RemoteLogHead> copied) throws IOException {
        Set<String> keys = Set.copyOf(store.list(folder));
        long term = copied.map(RemoteLogHead::term).orElse(0L);
        List<Found> manifests = new ArrayList<>();
        for (String key : keys) {
            ObjectName name = ObjectName.of(key);
            if (name != null) {
                term = Math.max(term, name.term());
                if (key.endsWith(ObjectName.MANIFEST)) {
                    read(key, name, folder, keys).ifPresent(manifests::add);
                }
            }
        }
        Found latest = manifests.stream().max(Found.LATEST).orElse(null);
        if (latest == null) {
            // Not refused, since a crash during a partition's first upload leaves the same.
            if (keys.stream().anyMatch(key -> key.endsWith(ObjectName.LOG))) {
                warnings.accept("The remote folder " + folder + " has segments but no usable manifest, so they are not"
                        + " served. If objects were lost there, put them back and restore again.");
            }
            return Optional.empty();
        }
        if (!latest.missing.isEmpty()) {
            warnings.accept("The remote store lacks objects, such as " + latest.missing.get(0)
                    + ". Reads that need them fail until you put them back.");
        }
        long firstOffset = latest.content.segments().isEmpty() ? latest.endOffset() : 0;
        var empty = new RemoteLogHead(folder, term, new Extent(firstOffset, firstOffset, EpochEnd.NO_EPOCH, 0), null);
        // DeleteRecords can put the start inside a segment, which only the head knows.
        return Optional.of(empty.withManifest(latest.content, latest.object)
                .startingAt(copied.map(head -> head.extent().startOffset()).orElse(0L)));
    }

    /** A manifest's checksum was in the head. So it counts as whole if each random name in it is an object's. */
    private Optional<Found> read(String key, ObjectName name, String folder, Set<String> keys) throws IOException {
        ByteBuffer header = ByteBuffer.wrap(store.get(key, 0, MANIFEST_HEADER_BYTES));
        if (header.remaining() < MANIFEST_HEADER_BYTES || header.getShort() != SegmentManifest.VERSION) {
            return Optional.empty();
        }
        int count = header.getInt();
        if (count < 0 || count > keys.size()) {
            return Optional.empty();
        }
        int sizeBytes = MANIFEST_HEADER_BYTES + count * RemoteSegment.ENTRY_BYTES;
        byte[] bytes = store.get(key, 0, sizeBytes);
        if (bytes.length < sizeBytes) {
            return Optional.empty();
        }
        SegmentManifest content = SegmentManifest.read(ByteBuffer.wrap(bytes).position(Short.BYTES));
        List<String> missing = new ArrayList<>();
        for (RemoteSegment segment : content.segments()) {
            List<String> absent = KINDS.stream()
                    .map(kind -> segment.name().key(folder, kind))
                    .filter(each -> !keys.contains(each))
                    .toList();
            if (absent.size() == KINDS.size()) {
                return Optional.empty();
            }
            missing.addAll(absent);
        }
        var object = new ChecksummedRange(key, 0, sizeBytes, ChecksummedRange.crcOf(bytes, sizeBytes));
        return Optional.of(new Found(name, object, content, missing));
    }

    private static Optional<RemoteLogHead> parse(byte @Nullable [] data) {
        return Optional.ofNullable(data)
                .map(bytes -> RemoteLogHead.parse(new Znode(bytes, 0, 0, ZooKeeperClient.NO_SESSION)));
    }
}
