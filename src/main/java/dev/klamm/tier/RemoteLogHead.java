package dev.klamm.tier;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.klamm.log.files.EpochEnd;
import dev.klamm.partition.RemoteLog.Extent;
import dev.klamm.zookeeper.znode.Znode;
import io.vertx.core.json.JsonObject;
import java.util.HexFormat;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.KafkaStorageException;
import org.jspecify.annotations.Nullable;

/**
 * The <em>head</em> of one partition's remote tier: a znode with its offsets and its current manifest. Its size is
 * constant.
 *
 * @param folder where the objects lie. It has a random part, so that a head that was lost and recreated cannot take the
 *     objects of the old one for leftovers
 * @param term a fencing number, raised by each leader that takes over, and after each write whose outcome is unknown
 */
record RemoteLogHead(
        String folder, long term, Extent extent, @Nullable ChecksummedRange manifest) {
    private static final int VERSION = 1;

    static RemoteLogHead first(Uuid topicId, int partition, long startOffset) {
        String folder = topicId + "/" + partition + "-"
                + HexFormat.of().toHexDigits(UUID.randomUUID().hashCode()) + "/";
        return new RemoteLogHead(folder, 0, new Extent(startOffset, startOffset, EpochEnd.NO_EPOCH, 0), null);
    }

    static RemoteLogHead parse(Znode node) {
        var json = new JsonObject(node.text());
        if (json.getInteger("version") != VERSION) {
            throw new KafkaStorageException("The remote tier was written by a newer Klamm. Upgrade this broker.");
        }
        var extent = new Extent(
                json.getLong("start_offset"),
                json.getLong("end_offset"),
                json.getInteger("last_epoch"),
                json.getLong("bytes"));
        JsonObject object = json.getJsonObject("manifest");
        ChecksummedRange manifest = object == null
                ? null
                : new ChecksummedRange(
                        object.getString("key"), 0, object.getInteger("bytes"), object.getInteger("crc"));
        return new RemoteLogHead(json.getString("folder"), json.getLong("term"), extent, manifest);
    }

    byte[] toBytes() {
        JsonObject json = new JsonObject()
                .put("version", VERSION)
                .put("folder", folder)
                .put("term", term)
                .put("start_offset", extent.startOffset())
                .put("end_offset", extent.endOffset())
                .put("last_epoch", extent.lastEpoch())
                .put("bytes", extent.sizeBytes());
        if (manifest != null) {
            json.put(
                    "manifest",
                    JsonObject.of("key", manifest.key(), "bytes", manifest.sizeBytes(), "crc", manifest.crc()));
        }
        return json.encode().getBytes(UTF_8);
    }

    /**
     * Switches to the fresh head's folder if the local log starts past this head's end and there is no manifest.
     * ZooKeeper may then have been restored to before the first upload, so the old folder may hold the only copy of the
     * records in between. Its objects stay until the topic is deleted.
     */
    RemoteLogHead inSafeFolder(RemoteLogHead fresh, long localStartOffset) {
        boolean mayPredateUploads = manifest == null && localStartOffset > extent.endOffset();
        return mayPredateUploads ? new RemoteLogHead(fresh.folder, term, extent, null) : this;
    }

    RemoteLogHead inNextTerm() {
        return new RemoteLogHead(folder, term + 1, extent, manifest);
    }

    RemoteLogHead startingAt(long offset) {
        long startOffset = Math.max(offset, extent.startOffset());
        Extent next = offset > extent.endOffset()
                ? new Extent(offset, offset, EpochEnd.NO_EPOCH, extent.sizeBytes())
                : new Extent(startOffset, extent.endOffset(), extent.lastEpoch(), extent.sizeBytes());
        return new RemoteLogHead(folder, term, next, manifest);
    }

    /** Points to a new manifest. Records may have been deleted during its upload, so the offsets only ever rise. */
    RemoteLogHead withManifest(SegmentManifest content, @Nullable ChecksummedRange object) {
        long endOffset = extent.endOffset();
        int lastEpoch = extent.lastEpoch();
        long startOffset = extent.startOffset();
        if (!content.segments().isEmpty()) {
            RemoteSegment last = content.segments().get(content.segments().size() - 1);
            startOffset = Math.max(startOffset, content.segments().get(0).name().offset());
            if (last.endOffset() > endOffset) {
                endOffset = last.endOffset();
                lastEpoch = last.lastEpoch();
            }
        }
        return new RemoteLogHead(
                folder, term, new Extent(startOffset, endOffset, lastEpoch, content.sizeBytes()), object);
    }

    /**
     * Tests a key for a leftover, an object that no manifest will name again: an expired one, or one of an interrupted
     * upload. This head must be the latest of its term, and no upload of that term may be running.
     */
    Predicate<String> leftoversBeside(SegmentManifest content) {
        Set<ObjectName> named =
                content.segments().stream().map(RemoteSegment::name).collect(Collectors.toSet());
        return key -> {
            ObjectName name = ObjectName.of(key);
            return name != null
                    && name.term() <= term
                    && !named.contains(name)
                    && (manifest == null || !manifest.key().equals(key));
        };
    }
}
