package dev.klamm.record;

import dev.klamm.loop.UnexpectedErrors;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.CorruptRecordException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.common.record.internal.AbstractLegacyRecordBatch;
import org.apache.kafka.common.record.internal.CompressionType;
import org.apache.kafka.common.record.internal.LegacyRecord;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.MemoryRecordsBuilder;
import org.apache.kafka.common.record.internal.Record;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.apache.kafka.common.utils.internals.BufferSupplier;
import org.apache.kafka.common.utils.internals.CloseableIterator;

/** Converts between batches and the message sets (formats 0 and 1) of clients before Kafka 0.11. Runs on workers. */
public final class MessageSets {
    private static final int FIRST_CAPACITY_BYTES = 1024;

    private MessageSets() {}

    /**
     * Converts the messages to one batch, in the codec of the last message. Format 2 is returned as it is.
     *
     * @throws ApiException Kafka's exception for the fault
     */
    public static MemoryRecords toBatch(MemoryRecords messages, int maxDecompressedBytes) {
        try {
            RecordBatch last = null;
            for (RecordBatch entry : messages.batches()) {
                last = entry;
            }
            if (last == null || last.magic() == Batches.CURRENT_MAGIC) {
                return messages; // BatchValidator checks it.
            }
            CompressionType codec = last.compressionType();
            try (MemoryRecordsBuilder batch =
                    builder(Batches.CURRENT_MAGIC, codec, TimestampType.CREATE_TIME, 0, RecordBatch.NO_TIMESTAMP)) {
                appendAll(messages, batch, maxDecompressedBytes);
                return batch.build();
            }
        } catch (ApiException e) {
            throw e;
        } catch (IOException | RuntimeException | Error e) {
            // Errors too: snappy throws them, and empty gzip members can overflow the stack of the JDK's reader.
            if (UnexpectedErrors.errorIn(e) instanceof OutOfMemoryError) {
                throw Codecs.tooLargeForHeap();
            }
            throw new CorruptRecordException("The message set cannot be read.", e);
        }
    }

    /**
     * The records from the offset on, as messages of the format: uncompressed, and without their headers. It ends
     * before the message that would pass the limit, unless that is the first.
     */
    public static MemoryRecords toMessages(ByteBuffer batches, byte format, long offset, int maxBytes) {
        ByteBuffer messages = ByteBuffer.allocate(Math.min(batches.remaining(), maxBytes));
        for (RecordBatch batch : MemoryRecords.readableRecords(batches).batches()) {
            if (batch.isControlBatch()) {
                continue;
            }
            Codecs.requireLibrary(batch.compressionType().id);
            try (CloseableIterator<Record> records = batch.streamingIterator(BufferSupplier.NO_CACHING)) {
                while (records.hasNext()) {
                    Record record = records.next();
                    if (record.offset() < offset) {
                        continue;
                    }
                    ByteBuffer message = messageOf(record, format, batch.timestampType());
                    if (messages.position() > 0 && message.remaining() > maxBytes - messages.position()) {
                        return MemoryRecords.readableRecords(messages.flip());
                    }
                    messages = withRoomFor(message.remaining(), messages).put(message);
                }
            }
        }
        return MemoryRecords.readableRecords(messages.flip());
    }

    private static void appendAll(MemoryRecords messages, MemoryRecordsBuilder batch, int maxDecompressedBytes)
            throws IOException {
        int budgetBytes = maxDecompressedBytes;
        for (RecordBatch entry : messages.batches()) {
            LegacyRecord outer = checked(entry);
            if (!entry.isCompressed()) {
                batch.append(outer.timestamp(), outer.key(), outer.value());
                continue;
            }
            MemoryRecords inner = unwrap(outer, budgetBytes);
            budgetBytes -= inner.sizeInBytes();
            for (RecordBatch wrapped : inner.batches()) {
                LegacyRecord message = checked(wrapped);
                if (wrapped.isCompressed() || wrapped.magic() != entry.magic()) {
                    throw new InvalidRecordException("A compressed message must hold plain ones of its own format.");
                }
                batch.append(message.timestamp(), message.key(), message.value());
            }
        }
    }

    static LegacyRecord checked(RecordBatch entry) {
        if (!(entry instanceof AbstractLegacyRecordBatch message)) {
            throw new InvalidRecordException("A message set cannot hold a batch of format 2.");
        }
        message.ensureValid();
        return message.outerRecord();
    }

    /** Decompresses within a budget, which the reader in kafka-clients does not have. */
    static MemoryRecords unwrap(LegacyRecord wrapper, int budgetBytes) throws IOException {
        if (wrapper.compressionType() == CompressionType.ZSTD) {
            throw new InvalidRecordException("zstd needs batches of format 2. Use a newer client.");
        }
        try (InputStream in =
                Codecs.decompress(wrapper.compressionType().id, wrapper.value(), wrapper.magic(), budgetBytes)) {
            byte[] inner = in.readNBytes(budgetBytes);
            if (in.read() >= 0) {
                throw new RecordCursor.OverBudget();
            }
            MemoryRecords messages = MemoryRecords.readableRecords(ByteBuffer.wrap(inner));
            if (inner.length == 0 || messages.validBytes() != inner.length) {
                throw new CorruptRecordException("A compressed message must hold whole messages.");
            }
            return messages;
        } catch (RecordCursor.OverBudget e) {
            throw new RecordTooLargeException("The message set expands too far. Send fewer messages at once.");
        }
    }

    private static ByteBuffer messageOf(Record record, byte format, TimestampType type) {
        TimestampType kept = format == 0 || type == TimestampType.NO_TIMESTAMP_TYPE ? TimestampType.CREATE_TIME : type;
        long timestamp =
                Math.max(RecordBatch.NO_TIMESTAMP, record.timestamp()); // Formats 0 and 1 have none before 1970.
        try (MemoryRecordsBuilder message = builder(format, CompressionType.NONE, kept, record.offset(), timestamp)) {
            message.append(timestamp, record.key(), record.value());
            return message.build().buffer();
        }
    }

    private static MemoryRecordsBuilder builder(
            byte format, CompressionType codec, TimestampType type, long baseOffset, long appendTimeMs) {
        Codecs.requireLibrary(codec.id);
        ByteBuffer buffer = ByteBuffer.allocate(FIRST_CAPACITY_BYTES);
        return MemoryRecords.builder(buffer, format, Compression.of(codec).build(), type, baseOffset, appendTimeMs);
    }

    private static ByteBuffer withRoomFor(int sizeBytes, ByteBuffer buffer) {
        return buffer.remaining() >= sizeBytes
                ? buffer
                : ByteBuffer.allocate(Math.max(2 * buffer.capacity(), buffer.position() + sizeBytes))
                        .put(buffer.flip());
    }
}
