package dev.klamm.log;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.Future;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReadAheadTest {
    private static final int FETCH_BYTES = 4000;

    @TempDir
    Path root;

    @Test
    void aReaderWhoIsBehindNeedsAWorkerEverMoreRarely() throws IOException {
        try (LogRig rig = filled(1000)) {
            int fetches = 0;
            int errands = 0;
            for (long offset = 0; offset < rig.log().endOffset(); fetches++) {
                Future<LogSlice> reading = rig.log().read(offset, Long.MAX_VALUE, FETCH_BYTES);
                errands += reading.isComplete() ? 0 : 1;
                List<RecordBatch> batches = Seen.batchesIn(LogRig.take(rig.await(reading)));
                assertThat(batches.get(0).baseOffset()).isEqualTo(offset);
                offset = batches.get(batches.size() - 1).nextOffset();
            }

            assertThat(fetches).isGreaterThan(64);
            assertThat(errands).isBetween(2, 10);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 300, 4096, 1_000_000})
    void whatWasReadAheadIsWhatAWorkerWouldFind(int indexIntervalBytes) throws IOException {
        try (LogRig rig = filled(2000, "index.interval.bytes=" + indexIntervalBytes, "segment.bytes=300000")) {
            var worker = new LogSearch(rig.stored().files());
            var random = new Random(indexIntervalBytes);
            long endOffset = rig.log().endOffset();
            int withoutWorker = 0;
            for (long step = 0, offset = 0; step < 3000; step++) {
                offset = random.nextInt(200) == 0
                        ? random.nextLong(endOffset)
                        : (offset + random.nextInt(12)) % endOffset;
                long limit = random.nextInt(5) > 0 ? endOffset : Math.min(endOffset, offset + 1 + random.nextInt(90));
                int maxBytes = 1 + random.nextInt(2 * FETCH_BYTES);

                Future<LogSlice> reading = rig.log().read(offset, limit, maxBytes);
                withoutWorker += reading.isComplete() ? 1 : 0;
                LogSlice read = rig.await(reading);
                LogSearch.Found expected = worker.read(offset, limit, maxBytes, false, 0);

                assertThat(bytesOf(read))
                        .as("%d bytes from %d up to %d", maxBytes, offset, limit)
                        .isEqualTo(bytesOf(
                                expected == null ? null : expected.records().slice()));
            }
            assertThat(withoutWorker).isGreaterThan(100);
        }
    }

    @Test
    void aTruncationVoidsIt() throws IOException {
        try (LogRig rig = filled(100)) {
            rig.await(rig.log().read(0, Long.MAX_VALUE, FETCH_BYTES)).release();
            rig.await(rig.log().truncateTo(0));
            for (int i = 0; i < 1000; i++) {
                rig.append(TestBatch.of("new=" + i));
            }

            Future<LogSlice> reading = rig.log().read(1, Long.MAX_VALUE, 1);

            assertThat(reading.isComplete()).isFalse();
            assertThat(Seen.batchesIn(LogRig.take(rig.await(reading))))
                    .extracting(RecordBatch::baseOffset)
                    .containsExactly(1L);
        }
    }

    @Test
    void aGarbledIndexMisleadsNoReader() throws IOException {
        try (LogRig rig = filled(600, "index.interval.bytes=300")) {
            List<Seen> written = rig.records();
            rig.restart();
            Path index = LogRig.files(rig.folder(), SegmentNames.OFFSET_INDEX).get(0);
            ByteBuffer entries = ByteBuffer.wrap(Files.readAllBytes(index));
            for (int at = Integer.BYTES; at + 64 < entries.limit(); at += 5 * IndexFile.OFFSET_ENTRY_BYTES) {
                entries.putInt(at, entries.getInt(at + 3 * IndexFile.OFFSET_ENTRY_BYTES));
            }
            Files.write(index, entries.array());
            rig.commit();

            assertThat(rig.committed(0, 700)).isEqualTo(written);
        }
    }

    @Test
    void pagesAreTrustedToStayCachedOnlyForAMoment() throws IOException {
        try (LogRig rig = filled(100)) {
            var nanos = new AtomicLong(Long.MAX_VALUE - 5);
            var ahead = new ReadAhead(rig.stored().files(), nanos::get);
            long endOffset = rig.log().endOffset();
            LogSearch.Found found = new LogSearch(rig.stored().files()).read(0, endOffset, 100, false, FETCH_BYTES);
            found.records().slice().release();
            ahead.add(found.ahead());

            nanos.addAndGet(ReadAhead.FRESH_NANOS - 1);
            assertThat(bytesOf(ahead.tryRead(1, endOffset, 100))).isNotNull();
            assertThat(ahead.bytesFor(1)).isEqualTo(2 * FETCH_BYTES);
            nanos.incrementAndGet();
            assertThat(ahead.tryRead(1, endOffset, 100)).isNull();
            assertThat(ahead.bytesFor(1)).isZero();
        }
    }

    /** After a restart, so that the tail knows none of the batches. */
    private LogRig filled(int batchCount, String... settings) throws IOException {
        var rig = new LogRig(root, settings);
        var random = new Random(batchCount);
        for (int i = 0; i < batchCount; i++) {
            TestBatch batch = TestBatch.of();
            for (int records = 1 + random.nextInt(4); records > 0; records--) {
                batch.record("k" + i, "v".repeat(random.nextInt(300)));
            }
            rig.append(batch);
        }
        rig.restart();
        return rig;
    }

    private static ByteBuffer bytesOf(LogSlice slice) throws IOException {
        return slice == null ? null : LogRig.take(slice);
    }
}
