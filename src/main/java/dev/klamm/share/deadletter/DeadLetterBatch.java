package dev.klamm.share.deadletter;

import dev.klamm.log.io.LogSlice;
import dev.klamm.record.Batches;
import dev.klamm.record.RecordReader;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.Record;
import org.apache.kafka.common.record.internal.RecordBatch;

/**
 * Collects the letters for consecutive offsets, until they fill a batch. A record that is gone from its log, or cannot be read
 * within the limits, gets a letter with no key and value. One thread at a time uses it.
 */
final class DeadLetterBatch {
    /** Half of the default {@code max.message.bytes}. Only a single letter may be larger. */
    static final int MAX_BYTES = 512 * 1024;

    /** The headers' names and numbers, and the record's own fields. */
    private static final int LETTER_OVERHEAD_BYTES = 256;

    private final boolean copies;
    private final boolean fromDeadLetterTopic;
    private final long endOffset;
    private final int contextBytes;
    private final List<DeadLetter> letters = new ArrayList<>();
    private long nextOffset;
    private long sizeBytes;
    private boolean full;

    DeadLetterBatch(DeadLetters wanted, long startOffset, boolean copies, boolean fromDeadLetterTopic) {
        this.copies = copies;
        this.fromDeadLetterTopic = fromDeadLetterTopic;
        this.endOffset = wanted.lastOffset() + 1;
        this.contextBytes = LETTER_OVERHEAD_BYTES
                + wanted.groupId().length()
                + wanted.source().topic().length();
        this.nextOffset = startOffset;
    }

    List<DeadLetter> letters() {
        return letters;
    }

    /** The first offset that is not covered yet. */
    long nextOffset() {
        return nextOffset;
    }

    boolean isComplete() {
        return full || nextOffset >= endOffset;
    }

    /** Covers the offsets below this one without their records. */
    void addUnreadBelow(long offset) {
        while (nextOffset < offset && !isComplete()) {
            add(new DeadLetter(nextOffset, null, null, fromDeadLetterTopic ? 2 : 1));
        }
    }

    /** Blocks. Covers the offsets up to the end of the slice's last whole batch. */
    void addFrom(LogSlice slice, RecordReader reader) throws IOException {
        boolean tooLarge = slice.firstBatchBytes() > reader.maxRecordBytes();
        ByteBuffer bytes = ByteBuffer.allocate(tooLarge ? Batches.HEADER_BYTES : slice.sizeBytes());
        slice.copyTo(bytes, 0);
        bytes.clear();
        if (tooLarge) {
            addUnreadBelow(Batches.lastOffset(bytes) + 1);
            return;
        }
        while (!isComplete() && Batches.isComplete(bytes)) {
            addBatch(Batches.take(bytes), reader);
        }
    }

    private void addBatch(ByteBuffer bytes, RecordReader reader) {
        RecordBatch batch = MemoryRecords.readableRecords(bytes.duplicate())
                .batches()
                .iterator()
                .next();
        // A damaged batch fails the write, which is repeated once the log has been repaired.
        batch.ensureValid();
        try {
            reader.forEach(batch, bytes, record -> addRecord(record, batch.isControlBatch()));
        } catch (KafkaException unreadable) {
            // It is as its producer sent it, so no later attempt could read it either.
        }
        addUnreadBelow(batch.nextOffset());
    }

    private void addRecord(Record record, boolean isControl) {
        addUnreadBelow(record.offset());
        if (isComplete() || record.offset() != nextOffset) {
            return;
        }
        int hops = fromDeadLetterTopic ? DeadLetter.hopsOf(record) + 1 : 1;
        if (isControl || hops > DeadLetter.MAX_HOPS) {
            nextOffset++;
        } else {
            var letter = new DeadLetter(nextOffset, record.key(), record.value(), hops);
            add(copies ? letter : letter.withoutContent());
        }
    }

    private void add(DeadLetter letter) {
        sizeBytes += (long) contextBytes + letter.contentBytes();
        full = sizeBytes > MAX_BYTES && !letters.isEmpty();
        if (!full) {
            letters.add(letter);
            nextOffset++;
        }
    }
}
