package dev.klamm.cli.tool;

import dev.klamm.cli.tool.CommandFailure.Kind;
import dev.klamm.log.segment.BatchCursor;
import dev.klamm.log.segment.SegmentFileScan;
import dev.klamm.record.Batches;
import dev.klamm.record.RecordReader;
import dev.klamm.record.TransactionMarker;
import java.io.IOException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.KafkaStorageException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.Record;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/** Prints the batches of one segment, and on request their records. */
final class SegmentDump implements SegmentFileScan.Listener {
    /** A batch is held whole, and may be held a second time while it expands. */
    private static final int MAX_BATCH_BYTES = shareOfHeap(8);

    /** As escaped text, or as many small headers, a record takes many times its size. */
    private static final int MAX_RECORD_BYTES = shareOfHeap(128);

    /** What a batch's format or producer does not have is null, as is a flag that is not set. */
    private record Batch(
            int position,
            int bytes,
            long baseOffset,
            long lastOffset,
            @Nullable Integer records,
            @Nullable Integer leaderEpoch,
            @Nullable Long maxTimestamp,
            @Nullable Boolean logAppendTime,
            @Nullable String compression,
            @Nullable Long producerId,
            @Nullable Short producerEpoch,
            @Nullable Integer baseSequence,
            @Nullable Boolean transactional,
            @Nullable Boolean control,
            @Nullable Long deleteHorizonTimestamp,
            @Nullable Byte magic) {}

    private record Marker(long offset, long timestamp, String outcome, int coordinatorEpoch) {}

    private record Skipped(int position, String problem) {}

    private final DumpOutput output;
    private final boolean withRecords;
    private final String topic;
    private final RecordReader reader = new RecordReader(MAX_BATCH_BYTES, MAX_RECORD_BYTES);
    private int skippedCount;

    /** The records of an internal topic are decoded. */
    SegmentDump(DumpOutput output, boolean withRecords, String topic) {
        this.output = output;
        this.withRecords = withRecords;
        this.topic = topic;
    }

    /** The batches whose records were too large to print. */
    int skippedCount() {
        return skippedCount;
    }

    @Override
    public void onBatch(BatchCursor cursor) throws IOException {
        int position = cursor.position();
        int sizeBytes = Batches.sizeBytes(cursor.header());
        output.line("batch", describe(position, cursor.header()));
        if (!withRecords) {
            return;
        }
        try {
            if (sizeBytes > MAX_BATCH_BYTES) {
                throw new RecordTooLargeException();
            }
            printRecords(cursor.batch());
        } catch (RecordTooLargeException e) {
            skippedCount++;
            output.line("skipped", new Skipped(position, "its records are too large for this command's heap"));
        } catch (KafkaStorageException e) {
            output.flush();
            throw new CommandFailure(
                    Kind.FAILED,
                    "The native library of " + Batches.codecName(cursor.header()) + " cannot be loaded.",
                    "Set KLAMM_TOOL_OPTS=-Djava.io.tmpdir=DIR, to a writable directory that is not mounted noexec.");
        } catch (KafkaException | IllegalArgumentException | IndexOutOfBoundsException | BufferUnderflowException e) {
            output.damage(position, sizeBytes, "the records of the batch there cannot be read: " + e.getMessage());
        }
    }

    @Override
    public void onDamage(long position, long sizeBytes, String problem) {
        output.damage(position, sizeBytes, problem);
    }

    @Override
    public void onUnused(long position, long sizeBytes) {
        output.unused(position, sizeBytes);
    }

    private void printRecords(ByteBuffer bytes) {
        RecordBatch batch = MemoryRecords.readableRecords(bytes.slice()).firstBatch();
        reader.forEach(batch, bytes, record -> {
            TransactionMarker marker = batch.isControlBatch() ? TransactionMarker.of(bytes) : null;
            if (marker != null) {
                String outcome = marker.commits() ? "commit" : "abort";
                output.line(
                        "marker", new Marker(record.offset(), record.timestamp(), outcome, marker.coordinatorEpoch()));
            } else {
                output.line(batch.isControlBatch() ? "control" : "record", describe(record));
            }
        });
    }

    private Map<String, @Nullable Object> describe(Record record) {
        Map<String, @Nullable Object> values = new LinkedHashMap<>();
        values.put("offset", record.offset());
        values.put("timestamp", record.timestamp());
        InternalRecord decoded = InternalRecord.of(topic, record);
        if (decoded != null) {
            values.put("kind", decoded.kind());
            values.put("key", decoded.key());
            values.put("value", decoded.value());
        } else {
            JsonRecordFormat.putContent(
                    values,
                    Utils.toNullableArray(record.key()),
                    Utils.toNullableArray(record.value()),
                    record.headers());
        }
        return values;
    }

    private static Batch describe(int position, ByteBuffer header) {
        boolean current = !Batches.isLegacy(header);
        boolean hasProducer = Batches.hasProducer(header);
        String codec = Batches.codecName(header);
        return new Batch(
                position,
                Batches.sizeBytes(header),
                Batches.baseOffset(header),
                Batches.lastOffset(header),
                current ? Batches.recordCount(header) : null,
                current ? Batches.leaderEpoch(header) : null,
                Batches.maxTimestamp(header) == Batches.NO_TIMESTAMP ? null : Batches.maxTimestamp(header),
                ifSet(current && Batches.hasLogAppendTime(header)),
                codec.equals("none") ? null : codec,
                hasProducer ? Batches.producerId(header) : null,
                hasProducer ? Batches.producerEpoch(header) : null,
                Batches.hasSequence(header) ? Batches.baseSequence(header) : null,
                ifSet(Batches.isTransactional(header)),
                ifSet(Batches.isControl(header)),
                Batches.deleteHorizonMs(header),
                current ? null : Batches.magic(header));
    }

    private static @Nullable Boolean ifSet(boolean flag) {
        return flag ? true : null;
    }

    private static int shareOfHeap(int divisor) {
        return (int) Math.min(Integer.MAX_VALUE / 8, Runtime.getRuntime().maxMemory() / divisor);
    }
}
