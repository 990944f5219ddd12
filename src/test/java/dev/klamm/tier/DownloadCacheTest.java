package dev.klamm.tier;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.klamm.metrics.Metrics;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.apache.kafka.common.errors.CorruptRecordException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DownloadCacheTest {
    private static final int BLOCK_BYTES = 1000;
    private static final int BLOCKS = 40;
    private static final int CACHE_BLOCKS = 32;

    @TempDir
    Path root;

    private final Random random = new Random(7);
    private final List<Runnable> requests = new ArrayList<>();
    private int requestsRun;

    @Test
    void blocksAreReadAheadSeveralToARequest() throws Exception {
        List<ChecksummedRange> blocks = store("f/segment");
        DownloadCache downloadCache = downloads();

        for (int i = 0; i < BLOCKS; i++) {
            var block = downloadCache.block(blocks.get(i));
            assertThat(block.isDone()).isEqualTo(i > 0);
            downloadCache.readAhead(after(blocks, i));
            runRequests();
            ByteBuffer read = ByteBuffer.allocate(BLOCK_BYTES);
            block.join().copyTo(read, 0);
            assertThat(ChecksummedRange.crcOf(read.array(), BLOCK_BYTES))
                    .isEqualTo(blocks.get(i).crc());
        }
        assertThat(requests).hasSize(1 + BLOCKS / 4);
    }

    @Test
    void readAheadLeavesRoomForRequestedBlocks() throws Exception {
        DownloadCache downloadCache = downloads();
        for (int reader = 0; reader < 20; reader++) {
            downloadCache.readAhead(after(store("f/" + reader), 0));
        }
        assertThat(downloadCache.heldBytes()).isEqualTo(CACHE_BLOCKS * BLOCK_BYTES * 3 / 4);

        var wanted = downloadCache.block(store("f/wanted").get(0));
        runRequests();
        assertThat(wanted).isCompleted();
    }

    @Test
    void blocksReadAheadForDepartedReadersDoNotStopReadAheadForOthers() throws Exception {
        DownloadCache downloadCache = downloads();
        for (int reader = 0; reader < 20; reader++) {
            downloadCache.readAhead(after(store("f/" + reader), 0));
        }
        List<ChecksummedRange> blocks = store("f/staying");
        for (int i = 0; i < BLOCKS - 1; i++) {
            var unused = downloadCache.block(blocks.get(i));
            downloadCache.readAhead(after(blocks, i));
            runRequests();
        }
        assertThat(downloadCache.block(blocks.get(BLOCKS - 1))).isCompleted();
    }

    @Test
    void aDamagedBlockFailsAloneAmongThoseOfItsRequest() throws Exception {
        List<ChecksummedRange> blocks = store("f/segment");
        byte[] bytes = Files.readAllBytes(root.resolve("f/segment"));
        bytes[2 * BLOCK_BYTES + 5] ^= 1;
        Files.write(root.resolve("f/segment"), bytes);
        DownloadCache downloadCache = downloads();

        downloadCache.readAhead(after(blocks, 0));
        var reads = blocks.subList(1, 4).stream().map(downloadCache::block).toList();
        runRequests();

        assertThat(reads.get(0)).isCompleted();
        assertThatThrownBy(reads.get(1)::join).hasCauseInstanceOf(CorruptRecordException.class);
        assertThat(reads.get(2)).isCompleted();
    }

    @Test
    void aFailedRequestFailsAllOfItsBlocks() throws Exception {
        List<ChecksummedRange> blocks = store("f/segment");
        DownloadCache downloadCache = downloads();

        downloadCache.readAhead(after(blocks, 0));
        var reads = blocks.subList(1, 5).stream().map(downloadCache::block).toList();
        Files.delete(root.resolve("f/segment"));
        runRequests();

        assertThat(reads).allSatisfy(read -> assertThat(read).isCompletedExceptionally());
    }

    private DownloadCache downloads() {
        return new DownloadCache(
                new DirectoryStore(root), requests::add, CACHE_BLOCKS * BLOCK_BYTES, new TierMetrics(new Metrics()));
    }

    private void runRequests() {
        while (requestsRun < requests.size()) {
            requests.get(requestsRun++).run();
        }
    }

    private static List<ChecksummedRange> after(List<ChecksummedRange> blocks, int index) {
        return blocks.subList(index + 1, Math.min(blocks.size(), index + 1 + DownloadCache.BLOCKS_AHEAD));
    }

    private List<ChecksummedRange> store(String key) throws IOException {
        byte[] bytes = new byte[BLOCKS * BLOCK_BYTES];
        random.nextBytes(bytes);
        new DirectoryStore(root).put(key, bytes);
        List<ChecksummedRange> blocks = new ArrayList<>();
        for (int at = 0; at < bytes.length; at += BLOCK_BYTES) {
            int crc = ChecksummedRange.crcOf(Arrays.copyOfRange(bytes, at, at + BLOCK_BYTES), BLOCK_BYTES);
            blocks.add(new ChecksummedRange(key, at, BLOCK_BYTES, crc));
        }
        return blocks;
    }
}
