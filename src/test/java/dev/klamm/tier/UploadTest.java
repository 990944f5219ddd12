package dev.klamm.tier;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.klamm.config.BrokerConfig;
import dev.klamm.config.TopicConfig;
import dev.klamm.log.AbortedTransaction;
import dev.klamm.log.BatchRun;
import dev.klamm.log.ClosedSegment;
import dev.klamm.log.LogSlice;
import dev.klamm.log.ResumePoint;
import dev.klamm.metrics.Metrics;
import dev.klamm.partition.RemoteLog.Extent;
import dev.klamm.zookeeper.Znode;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class UploadTest {
    private static final String FOLDER = "topic/0/";

    @TempDir
    Path root;

    @Test
    void everyOffsetIsFoundAcrossBlocksAndInBatchesLargerThanOne() throws Exception {
        ByteBuffer batches = batchesOf(900_000, 900_000, 900_000, 3 * Upload.BLOCK_BYTES, 10, 10);
        var store = new DirectoryStore(root);
        var manifest = Manifest.EMPTY.with(Upload.run(store, FOLDER, 1, segment(batches, 6)));
        Head head = new Head(FOLDER, 1, Extent.NONE, null)
                .listing(manifest, Checked.put(store, FOLDER + "manifest", manifest.toBytes()));
        long cacheBytes = 4L * Upload.BLOCK_BYTES;
        var downloads = new Downloads(store, Runnable::run, cacheBytes, new TierMeters(new Metrics()));

        ByteBuffer read = ByteBuffer.allocate(batches.remaining());
        for (int offset = 0; offset < 6; offset++) {
            LogSlice slice =
                    new RemoteReads(downloads, head).read(offset, 1).get().slice();
            slice.copyTo(read.limit(read.position() + slice.sizeBytes()), 0);
            assertThat(downloads.heldBytes()).isLessThanOrEqualTo(cacheBytes);
        }
        assertThat(read.flip()).isEqualTo(batches);
    }

    @Test
    void aDamagedSegmentIsNotUploaded() {
        ByteBuffer batches = batchesOf(100, 100);
        batches.put(batches.limit() - 5, (byte) 1);

        assertThatThrownBy(() -> Upload.run(new DirectoryStore(root), FOLDER, 1, segment(batches, 2)))
                .hasMessageContaining("damaged near offset 1");
        assertThat(root).isEmptyDirectory();
    }

    @Test
    void retentionTakesNothingOnceTheBrokersDefaultPolicyIsCompactionAlone() {
        var manifest = Manifest.EMPTY.with(new RemoteSegment(new ObjectName(0, 1, 1), 5, 0, 0, 0, 70, 0, 0, 0, 0));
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
        Checked object = Checked.put(store, FOLDER + "snapshot", new byte[1]);
        List<Runnable> hanging = new ArrayList<>();
        var downloads = new Downloads(store, hanging::add, 1 << 20, new TierMeters(new Metrics()));

        assertThat(Stream.generate(() -> downloads.snapshot(object)).limit(5000).filter(read -> !read.isDone()))
                .hasSizeBetween(1, 2000);
        hanging.forEach(Runnable::run);
        assertThat(downloads.snapshot(object)).isCompleted();
    }

    @Test
    void theFirstFormatsStayReadable() {
        String json = "{'version':1,'folder':'f/','term':3,'start_offset':5,'end_offset':9,'last_epoch':2,'bytes':70,"
                + "'manifest':{'key':'f/m','bytes':78,'crc':-1}}";
        assertThat(Head.parse(new Znode(json.replace('\'', '"').getBytes(StandardCharsets.UTF_8), 0, 0, 0)))
                .isEqualTo(new Head("f/", 3, new Extent(5, 9, 2, 70), new Checked("f/m", 0, 78, -1)));
        assertThat(Manifest.read(countingFields("4888888444444")))
                .isEqualTo(
                        Manifest.EMPTY.with(new RemoteSegment(new ObjectName(2, 3, 4), 5, 6, 7, 8, 9, 10, 11, 12, 13)));
        assertThat(SegmentIndex.read(countingFields("48844448888").putInt(32, 1)))
                .isEqualTo(new SegmentIndex(
                        List.of(new SegmentIndex.Block(2, 3, 4, 5, 6)), List.of(new AbortedTransaction(8, 9, 10, 11))));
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
                0, new ResumePoint(endOffset, 0, ByteBuffer.allocate(10)), 0, new BatchRun(batches), List.of());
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
