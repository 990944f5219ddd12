package dev.klamm.dashboard.records;

import dev.klamm.dashboard.records.TransactionOutcomes.Outcome;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.record.internal.Record;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.apache.kafka.common.utils.internals.BufferSupplier;
import org.apache.kafka.common.utils.internals.CloseableIterator;
import org.jspecify.annotations.Nullable;

/** Finds the matching records (hits) in fetched batches. It decompresses, so it runs on a worker. */
final class BatchSearcher {
    private static final int MAX_RECORD_BYTES = 32 << 20;

    private final TopicPartition partition;
    private final PartitionScan.Limits limits;
    private final long from;
    private final long until;
    private final Deque<FoundRecord> hits = new ArrayDeque<>();
    private long hitBytes;
    private int recordsExamined;
    private int bytesRead;
    private long reached;
    /** A backward read keeps only the newest hits. This is the offset after the last hit that was dropped. */
    private long keptFrom;

    private int recordsDropped;
    private @Nullable String warning;

    BatchSearcher(TopicPartition partition, PartitionScan.Limits limits, long from, long until) {
        this.partition = partition;
        this.limits = limits;
        this.from = from;
        this.until = until;
        reached = from;
        keptFrom = from;
    }

    BatchSearcher read(BatchFetcher.Batches fetched) {
        var outcomes = new TransactionOutcomes(fetched.stableOffset(), fetched.aborted());
        for (RecordBatch batch : fetched.records().batches()) {
            if (reached >= until || !read(batch, outcomes.of(batch))) {
                break;
            }
            reached = Math.max(reached, Math.min(until, batch.nextOffset()));
        }
        if (bytesRead == 0) {
            reached = until; // Compaction has left nothing here.
        }
        return this;
    }

    /** The offset up to which every record was looked at. */
    long reached() {
        return reached;
    }

    long keptFrom() {
        return keptFrom;
    }

    int bytes() {
        return bytesRead;
    }

    PartitionScan result(ReadCursor.Span rest) {
        List<PartitionScan.Found> found = new ArrayList<>();
        for (FoundRecord hit : hits) {
            int before = limits.backwards() ? recordsExamined - 1 - hit.index() : hit.index();
            found.add(new PartitionScan.Found(
                    hit.record().offset(), hit.record().timestamp(), before, hit.show(limits.payloadBytes())));
        }
        if (limits.backwards()) {
            Collections.reverse(found);
        }
        return new PartitionScan(found, rest, recordsExamined - recordsDropped, bytesRead, warning);
    }

    /** Returns false if it stopped within the batch. */
    private boolean read(RecordBatch batch, @Nullable Outcome outcome) {
        bytesRead += batch.sizeInBytes();
        if (batch.isControlBatch()) {
            return true;
        }
        try (CloseableIterator<Record> all = batch.streamingIterator(BufferSupplier.NO_CACHING, MAX_RECORD_BYTES)) {
            while (all.hasNext()) {
                Record record = all.next();
                if (record.offset() >= until) {
                    break;
                } else if (record.offset() < from) {
                    continue;
                } else if (!limits.backwards()
                        && (hits.size() >= limits.maxHits()
                                || hitBytes >= limits.fetchBytes()
                                || recordsExamined >= limits.maxRecords())) {
                    reached = record.offset();
                    return false;
                }
                examine(batch, outcome, record);
            }
        } catch (KafkaException e) {
            warning = "A batch of " + partition + " that ends at offset " + batch.lastOffset() + " cannot be read: "
                    + e.getMessage();
        }
        return true;
    }

    private void examine(RecordBatch batch, @Nullable Outcome outcome, Record record) {
        if (limits.search().matches(record)) {
            hits.add(new FoundRecord(partition.partition(), batch, outcome, record, recordsExamined));
            hitBytes += record.sizeInBytes();
        }
        recordsExamined++;
        while (limits.backwards()
                && hits.size() > 1
                && (hits.size() > limits.maxHits() || hitBytes > limits.fetchBytes())) {
            FoundRecord dropped = hits.removeFirst();
            hitBytes -= dropped.record().sizeInBytes();
            keptFrom = dropped.record().offset() + 1;
            recordsDropped = dropped.index() + 1;
        }
    }
}
