package dev.klamm.tier;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.klamm.config.BrokerConfig;
import dev.klamm.config.TopicConfig;
import dev.klamm.log.ClosedSegment;
import dev.klamm.log.MemorySlice;
import dev.klamm.log.files.EpochEnd;
import dev.klamm.log.files.ResumePoint;
import dev.klamm.log.io.LogSlice;
import dev.klamm.log.segment.AbortedTransaction;
import dev.klamm.metrics.Metrics;
import dev.klamm.partition.RemoteLog.Extent;
import dev.klamm.tier.RemoteSegmentIndex.EpochStart;
import dev.klamm.zookeeper.znode.Znode;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SegmentUploaderTest {
    private static final String FOLDER = "topic/0/";

    @TempDir
    Path root;

    @Test
    void aSegmentThatWasUploadedWithAFutureTimeAgesFromWhenThatIsNoticed() {
        long nowMs = 1_700_000_000_000L;
        TopicConfig config = TopicConfig.of(BrokerConfig.of(Map.of()), Map.of("retention.ms", "1000"));
        SegmentManifest skewed = SegmentManifest.EMPTY.with(dated(nowMs + 60_000, nowMs + 60_000));

        SegmentManifest noticed =
                SegmentManifest.EMPTY.with(dated(nowMs * 1000, nowMs * 1000)).withoutFutureTimes(nowMs);

        assertThat(noticed.keepFrom(config, 0, nowMs + 1000)).isZero();
        assertThat(noticed.keepFrom(config, 0, nowMs + 1001)).isEqualTo(1);
        assertThat(skewed.withoutFutureTimes(nowMs)).isEqualTo(skewed);
    }

    @Test
    void whatALeaderDatedWhileItsClockWasBehindIsKeptByItsTimestamps() {
        long nowMs = 1_700_000_000_000L;
        TopicConfig config = TopicConfig.of(BrokerConfig.of(Map.of()), Map.of("retention.ms", "1000"));

        for (RemoteSegment segment :
                new RemoteSegment[] {dated(nowMs, nowMs), dated(nowMs, 5), dated(nowMs * 1000, nowMs), dated(-1, nowMs)
                }) {
            SegmentManifest manifest = SegmentManifest.EMPTY.with(segment).withoutFutureTimes(5);

            assertThat(manifest.keepFrom(config, 0, nowMs + 1000)).isZero();
            assertThat(manifest.keepFrom(config, 0, nowMs + 1001)).isEqualTo(1);
        }
    }

    private static RemoteSegment dated(long maxTimestamp, long newestMs) {
        return new RemoteSegment(ObjectName.fresh(0, 1), 1, maxTimestamp, newestMs, 0, 10, 0, 0, 0, 0);
    }

    @Test
    void everyOffsetIsFoundAcrossBlocksAndInBatchesLargerThanOne() throws Exception {
        ByteBuffer batches = batchesOf(900_000, 900_000, 900_000, 3 * SegmentUploader.BLOCK_BYTES, 10, 10);
        var store = new DirectoryStore(root);
        var manifest = SegmentManifest.EMPTY.with(SegmentUploader.run(store, FOLDER, 1, segment(batches, 6)));
        RemoteLogHead head = new RemoteLogHead(FOLDER, 1, Extent.NONE, null)
                .withManifest(manifest, ChecksummedRange.put(store, FOLDER + "manifest", manifest.toBytes()));
        long cacheBytes = 4L * SegmentUploader.BLOCK_BYTES;
        var downloadCache = new DownloadCache(store, Runnable::run, cacheBytes, new TierMetrics(new Metrics()));

        ByteBuffer read = ByteBuffer.allocate(batches.remaining());
        for (int offset = 0; offset < 6; offset++) {
            LogSlice slice = new RemoteLogReader(downloadCache, head)
                    .read(offset, 1)
                    .get()
                    .slice();
            slice.copyTo(read.limit(read.position() + slice.sizeBytes()), 0);
            assertThat(downloadCache.heldBytes()).isLessThanOrEqualTo(cacheBytes);
        }
        assertThat(read.flip()).isEqualTo(batches);
    }

    @Test
    void aDamagedSegmentIsNotUploaded() {
        ByteBuffer batches = batchesOf(100, 100);
        batches.put(batches.limit() - 5, (byte) 1);

        assertThatThrownBy(() -> SegmentUploader.run(new DirectoryStore(root), FOLDER, 1, segment(batches, 2)))
                .hasMessageContaining("damaged near offset 1");
        assertThat(root).isEmptyDirectory();
    }

    @Test
    void retentionTakesNothingOnceTheBrokersDefaultPolicyIsCompactionAlone() {
        var manifest =
                SegmentManifest.EMPTY.with(new RemoteSegment(new ObjectName(0, 1, 1), 5, 0, 0, 0, 70, 0, 0, 0, 0));
        Map<String, String> topic = Map.of("remote.storage.enable", "true", "retention.ms", "1");
        BrokerConfig compacting = BrokerConfig.of(Map.of("log.cleanup.policy", "compact"));

        assertThat(manifest.keepFrom(TopicConfig.of(BrokerConfig.of(Map.of()), topic), 0, 1000))
                .isEqualTo(5);
        assertThat(manifest.keepFrom(TopicConfig.of(compacting, topic), 0, 1000))
                .isZero();
    }

    @Test
    void readsDoNotPileUpBehindADownloadThatHangs() throws Exception {
        var store = new DirectoryStore(root);
        ChecksummedRange object = ChecksummedRange.put(store, FOLDER + "snapshot", new byte[1]);
        List<Runnable> hanging = new ArrayList<>();
        var downloadCache = new DownloadCache(store, hanging::add, 1 << 20, new TierMetrics(new Metrics()));

        assertThat(Stream.generate(() -> downloadCache.snapshot(object))
                        .limit(5000)
                        .filter(read -> !read.isDone()))
                .hasSizeBetween(1, 2000);
        hanging.forEach(Runnable::run);
        assertThat(downloadCache.snapshot(object)).isCompleted();
    }

    @Test
    void theFirstFormatsStayReadable() {
        String json = "{'version':1,'folder':'f/','term':3,'start_offset':5,'end_offset':9,'last_epoch':2,'bytes':70,"
                + "'manifest':{'key':'f/m','bytes':78,'crc':-1}}";
        assertThat(RemoteLogHead.parse(new Znode(json.replace('\'', '"').getBytes(StandardCharsets.UTF_8), 0, 0, 0)))
                .isEqualTo(new RemoteLogHead("f/", 3, new Extent(5, 9, 2, 70), new ChecksummedRange("f/m", 0, 78, -1)));
        assertThat(SegmentManifest.read(countingFields("4888888444444")))
                .isEqualTo(SegmentManifest.EMPTY.with(
                        new RemoteSegment(new ObjectName(2, 3, 4), 5, 6, 7, 8, 9, 10, 11, 12, 13)));
        ByteBuffer stored = countingFields("48844448888484").putInt(32, 1).putInt(68, 1);
        var index = new RemoteSegmentIndex(
                List.of(new RemoteSegmentIndex.Block(2, 3, 4, 5, 6)),
                List.of(new AbortedTransaction(8, 9, 10, 11)),
                List.of(new EpochStart(13, 14)));
        assertThat(RemoteSegmentIndex.read(stored.duplicate())).isEqualTo(index);
        ByteBuffer withVersion = ByteBuffer.allocate(2 + stored.remaining());
        assertThat(index.toBytes())
                .isEqualTo(withVersion.putShort((short) 1).put(stored).array());
    }

    @Test
    void aSegmentWithoutEpochsIsReadWholeAndOnlyEpochsThatEndInItAreInexact() throws Exception {
        var store = new DirectoryStore(root);
        SegmentManifest manifest = SegmentManifest.EMPTY
                .with(SegmentUploader.run(store, FOLDER, 1, inEpochs(0, 1, 1, 3)))
                .with(withEmptyEpochList(store, SegmentUploader.run(store, FOLDER, 1, inEpochs(3, 3, 4, 6, 6))))
                .with(SegmentUploader.run(store, FOLDER, 1, inEpochs(7, 8, 8, 10)));
        RemoteLogHead head = new RemoteLogHead(FOLDER, 1, Extent.NONE, null)
                .withManifest(manifest, ChecksummedRange.put(store, FOLDER + "manifest", manifest.toBytes()));
        var downloadCache = new DownloadCache(store, Runnable::run, 1 << 20, new TierMetrics(new Metrics()));
        var reads = new RemoteLogReader(downloadCache, head);

        LogSlice slice = reads.read(3, 1 << 20).get().slice();
        ByteBuffer read = ByteBuffer.allocate(slice.sizeBytes());
        slice.copyTo(read, 0);
        assertThat(MemoryRecords.readableRecords(read.flip()).batches())
                .extracting(RecordBatch::partitionLeaderEpoch)
                .containsExactly(3, 4, 6, 6);
        assertThat(IntStream.range(0, 10).mapToObj(epoch -> reads.endOf(epoch).join()))
                .map(end -> end.epoch() + " ends at " + end.endOffset())
                .containsExactly(
                        "0 ends at 0",
                        "1 ends at 2",
                        "1 ends at 2",
                        "3 ends at 6",
                        "4 ends at 6",
                        "5 ends at 6",
                        "6 ends at 7",
                        "6 ends at 7",
                        "8 ends at 9",
                        "8 ends at 9");
        assertThat(Stream.of(0, 2, 3, 8, 9)
                        .map(start -> new RemoteLogReader(downloadCache, head.startingAt(start))
                                .firstEpoch()
                                .join()))
                .containsExactly(1, 3, EpochEnd.NO_EPOCH, 8, 10);
        assertThat(new RemoteLogReader(downloadCache, head.startingAt(8)).endOf(2))
                .isCompletedWithValue(new EpochEnd(2, 8));
    }

    /** For a segment of one block. */
    private static RemoteSegment withEmptyEpochList(ObjectStore store, RemoteSegment segment) throws IOException {
        byte[] batches = store.get(segment.name().key(FOLDER, ObjectName.LOG), 0, segment.sizeBytes());
        ByteBuffer bytes = ByteBuffer.allocate(42).putShort((short) 1).putInt(1);
        bytes.putLong(segment.endOffset()).putLong(segment.maxTimestamp());
        bytes.putInt(0).putInt(batches.length).putInt(ChecksummedRange.crcOf(batches, batches.length));
        store.delete(segment.index(FOLDER).key());
        ChecksummedRange index = ChecksummedRange.put(
                store, segment.index(FOLDER).key(), bytes.putInt(0).putInt(0).array());
        return new RemoteSegment(
                segment.name(),
                segment.endOffset(),
                segment.maxTimestamp(),
                segment.newestMs(),
                segment.lastEpoch(),
                segment.sizeBytes(),
                index.sizeBytes(),
                index.crc(),
                segment.snapshotBytes(),
                segment.snapshotCrc());
    }

    /** A record in each of these epochs. */
    private static ClosedSegment inEpochs(long baseOffset, int... epochs) {
        ByteBuffer batches = ByteBuffer.allocate(100 * epochs.length);
        for (int i = 0; i < epochs.length; i++) {
            batches.put(MemoryRecords.withRecords(
                            baseOffset + i, Compression.NONE, epochs[i], new SimpleRecord(new byte[1]))
                    .buffer());
        }
        var end = new ResumePoint(baseOffset + epochs.length, epochs[epochs.length - 1], ByteBuffer.allocate(10));
        return new ClosedSegment(baseOffset, end, 0, new MemorySlice(batches.flip()), List.of());
    }

    /** The numbers from 1 on, in fields of these widths in bytes. */
    private static ByteBuffer countingFields(String widths) {
        ByteBuffer bytes = ByteBuffer.allocate(widths.length() * Long.BYTES);
        for (int i = 0; i < widths.length(); i++) {
            if (widths.charAt(i) == '8') {
                bytes.putLong(i + 1L);
            } else {
                bytes.putInt(i + 1);
            }
        }
        return bytes.flip();
    }

    private static ClosedSegment segment(ByteBuffer batches, long endOffset) {
        return new ClosedSegment(
                0, new ResumePoint(endOffset, 0, ByteBuffer.allocate(10)), 0, new MemorySlice(batches), List.of());
    }

    private static ByteBuffer batchesOf(int... valueBytes) {
        ByteBuffer batches = ByteBuffer.allocate(
                Arrays.stream(valueBytes).map(size -> size + 100).sum());
        for (int offset = 0; offset < valueBytes.length; offset++) {
            batches.put(
                    MemoryRecords.withRecords(offset, Compression.NONE, new SimpleRecord(new byte[valueBytes[offset]]))
                            .buffer());
        }
        return batches.flip();
    }
}
