package dev.klamm.record;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.CorruptRecordException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.record.internal.Record;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.apache.kafka.common.utils.internals.BufferSupplier;
import org.apache.kafka.common.utils.internals.CloseableIterator;

/**
 * Reads the records of a stored batch, in any format, within limits on memory. A batch that matches its checksum may
 * still expand without end, since Kafka does not limit that.
 */
public record RecordReader(int maxExpandedBytes, int maxRecordBytes) {
    /**
     * Gives each record to the action. {@code batch} and {@code bytes} are the same batch.
     *
     * @throws RecordTooLargeException at a limit
     * @throws KafkaException at a record that is malformed
     */
    public void forEach(RecordBatch batch, ByteBuffer bytes, Consumer<Record> action) {
        if (Batches.recordCount(bytes) == 0) {
            return; // Compaction has emptied it, and left nothing to decompress.
        }
        requireWithinLimits(batch, bytes);
        try (CloseableIterator<Record> records = batch.streamingIterator(BufferSupplier.NO_CACHING)) {
            records.forEachRemaining(action);
        }
    }

    /** kafka-clients allocates whatever length a record declares, so each is first checked against the bytes. */
    private void requireWithinLimits(RecordBatch batch, ByteBuffer bytes) {
        try {
            if (!Batches.isLegacy(bytes)) {
                checkRecordSizes(bytes);
            } else if (batch.isCompressed()) {
                var unused = MessageSets.unwrap(MessageSets.checked(batch), maxRecordBytes);
            } else if (batch.sizeInBytes() > maxRecordBytes) {
                throw new RecordCursor.OverBudget();
            }
        } catch (RecordCursor.OverBudget e) {
            throw new RecordTooLargeException("The batch expands too far.");
        } catch (KafkaException e) {
            throw e;
        } catch (IOException | RuntimeException | Error e) {
            // Errors too: snappy throws them, and empty gzip members can overflow the stack of the JDK's reader.
            throw new CorruptRecordException("The batch cannot be decompressed.", e);
        }
    }

    private void checkRecordSizes(ByteBuffer batch) throws IOException {
        try (InputStream expanded = Codecs.decompress(batch, maxExpandedBytes)) {
            var cursor = new RecordCursor();
            cursor.open(expanded, Integer.MAX_VALUE);
            for (int left = Batches.recordCount(batch); left > 0; left--) {
                long startBytes = cursor.bytesRead();
                cursor.next();
                if (cursor.bytesRead() - startBytes > maxRecordBytes) {
                    throw new RecordCursor.OverBudget();
                }
            }
        }
    }
}
