package dev.klamm.log;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.log.dir.LogFixture;
import dev.klamm.log.producer.ActiveProducer;
import dev.klamm.log.producer.AppendOrigin;
import dev.klamm.record.DecodedRecord;
import dev.klamm.record.TestBatch;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.kafka.common.record.internal.CompressionType;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.jspecify.annotations.Nullable;

/** Writes random batches to a log, and keeps them in a plain list from which it computes the expected results. */
public final class LogModel {
    private static final int IDEMPOTENT_ID = 1;
    private static final int LAST_TRANSACTIONAL_ID = 4;

    public final List<RecordBatch> batches = new ArrayList<>();
    /** By offset, the clock at the append. */
    public final Map<Long, Long> writtenMs = new HashMap<>();

    private final LogFixture fixture;
    private final Random random;

    public LogModel(LogFixture fixture, Random random) {
        this.fixture = fixture;
        this.random = random;
    }

    /** A plain batch, an idempotent one, one of a transaction, or a marker. */
    public void writeSomething() throws IOException {
        int id = random.nextInt(LAST_TRANSACTIONAL_ID + 1);
        ActiveProducer known = known(id);
        int epoch = known == null ? 0 : known.epoch();
        if (known != null && known.transactionOffset() >= 0 && random.nextInt(3) > 0) {
            end(known);
            return;
        }
        TestBatch batch = new TestBatch();
        if (random.nextInt(3) == 0) {
            batch.codec(CompressionType.forId(random.nextInt(5)));
        }
        if (id >= IDEMPOTENT_ID) {
            batch.from(id, epoch, known == null ? 0 : known.lastSequence() + 1);
        }
        if (id > IDEMPOTENT_ID) {
            batch.transactional();
        }
        for (int count = 1 + random.nextInt(4); count > 0; count--) {
            batch.at(fixture.nowMs - random.nextInt(50))
                    .record("k" + random.nextInt(20), random.nextInt(5) == 0 ? null : "v" + random.nextInt());
        }
        write(batch.build(), AppendOrigin.CLIENT);
    }

    public void endAllTransactions() throws IOException {
        for (ActiveProducer producer : fixture.log().activeProducers()) {
            if (producer.transactionOffset() >= 0) {
                end(producer);
            }
        }
    }

    void write(ByteBuffer batch, AppendOrigin origin) throws IOException {
        long endOffset = fixture.log().endOffset();
        AppendResult appended = fixture.append(batch, origin);
        assertThat(appended.baseOffset()).isEqualTo(endOffset);
        batches.addAll(DecodedRecord.batchesIn(batch));
        for (long offset = endOffset; offset <= appended.lastOffset(); offset++) {
            writtenMs.put(offset, fixture.nowMs);
        }
    }

    /** Drops the batch that holds the offset and all later ones, and returns where the rest ends. */
    long truncateTo(long offset) {
        long endOffset = offset;
        while (!batches.isEmpty() && batches.get(batches.size() - 1).lastOffset() >= offset) {
            endOffset = Math.min(offset, batches.remove(batches.size() - 1).baseOffset());
        }
        return endOffset;
    }

    public List<DecodedRecord> records(long fromOffset, long limitOffset) {
        return batches.stream()
                .filter(batch -> batch.lastOffset() >= fromOffset)
                .flatMap(batch -> DecodedRecord.in(batch).stream())
                .filter(decoded -> decoded.offset() >= fromOffset && decoded.offset() < limitOffset)
                .toList();
    }

    public List<DecodedRecord> committed(long fromOffset, long stableOffset) {
        List<DecodedRecord> all = new ArrayList<>();
        for (RecordBatch batch : batches) {
            if (batch.lastOffset() >= fromOffset && batch.lastOffset() < stableOffset) {
                RecordBatch marker = markerOf(batch);
                if (!batch.isTransactional() || (marker != null && !LogFixture.isAbortMarker(marker))) {
                    all.addAll(DecodedRecord.in(batch));
                }
            }
        }
        all.removeIf(decoded -> decoded.offset() < fromOffset);
        return all;
    }

    /** The first batch from the given offset on whose transaction has no marker below the limit, or else the limit. */
    public long firstUndecided(long fromOffset, long limitOffset) {
        for (RecordBatch batch : batches) {
            if (batch.isTransactional() && !batch.isControlBatch() && batch.lastOffset() >= fromOffset) {
                RecordBatch marker = markerOf(batch);
                if (marker == null || marker.lastOffset() >= limitOffset) {
                    return Math.min(limitOffset, batch.baseOffset());
                }
            }
        }
        return limitOffset;
    }

    /** Checks each producer whose last records lie in the log. The others may have been forgotten with their files. */
    public void checkProducers(Log log) {
        for (long id = IDEMPOTENT_ID; id <= LAST_TRANSACTIONAL_ID; id++) {
            RecordBatch last = null;
            RecordBatch lastData = null;
            for (RecordBatch batch : batches) {
                if (batch.producerId() == id) {
                    last = batch;
                    lastData = batch.isControlBatch() ? lastData : batch;
                }
            }
            ActiveProducer known = known(log, id);
            if (last == null) {
                assertThat(known).isNull();
            } else if (lastData != null && lastData.baseOffset() >= log.startOffset()) {
                int sequence = lastData.producerEpoch() == last.producerEpoch() ? lastData.lastSequence() : -1;
                assertThat(known)
                        .as("producer %d", id)
                        .extracting(ActiveProducer::epoch, ActiveProducer::lastSequence)
                        .containsExactly(last.producerEpoch(), sequence);
                assertThat(log.hasOpenTransaction(id, last.producerEpoch()))
                        .isEqualTo(last.isTransactional() && !last.isControlBatch());
            }
        }
    }

    private void end(ActiveProducer producer) throws IOException {
        boolean bumps = producer.id() == LAST_TRANSACTIONAL_ID;
        write(
                TestBatch.marker(producer.id(), producer.epoch() + (bumps ? 1 : 0), random.nextBoolean(), 0),
                bumps ? AppendOrigin.COORDINATOR_V2 : AppendOrigin.COORDINATOR);
    }

    private @Nullable RecordBatch markerOf(RecordBatch batch) {
        for (RecordBatch later : batches) {
            if (later.isControlBatch()
                    && later.producerId() == batch.producerId()
                    && later.lastOffset() >= batch.lastOffset()) {
                return later;
            }
        }
        return null;
    }

    private @Nullable ActiveProducer known(long id) {
        return known(fixture.log(), id);
    }

    private static @Nullable ActiveProducer known(Log log, long id) {
        return log.activeProducers().stream()
                .filter(producer -> producer.id() == id)
                .findAny()
                .orElse(null);
    }
}
