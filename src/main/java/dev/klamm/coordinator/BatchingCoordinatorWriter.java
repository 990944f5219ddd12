package dev.klamm.coordinator;

import dev.klamm.loop.GuardedLoop;
import io.vertx.core.Future;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.DefaultRecordBatch;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.jspecify.annotations.Nullable;

/** Gathers the writes of one turn of the loop into batches, appends them, and completes them in order. */
final class BatchingCoordinatorWriter implements CoordinatorWriter {
    /** The most that a record's lengths, deltas and attributes can take. */
    private static final int RECORD_OVERHEAD_BYTES = 32;
    /** The most that a header's two lengths can take. */
    private static final int HEADER_OVERHEAD_BYTES = 10;

    private static final class Batch {
        /** Appends a marker or transactional batch. Null for plain records, the only ones that share a batch. */
        final @Nullable Supplier<Future<?>> ownAppend;

        final List<CoordinatorRecord> records = new ArrayList<>();
        final List<Completion> completions = new ArrayList<>();
        long sizeBytes = DefaultRecordBatch.RECORD_BATCH_OVERHEAD;

        Batch(@Nullable Supplier<Future<?>> ownAppend) {
            this.ownAppend = ownAppend;
        }
    }

    private record Sent(List<Completion> completions, Future<?> outcome) {}

    private final GuardedLoop loop;
    private final int sharedBatchBytes;
    private final Function<ByteBuffer, Future<?>> appendCommitted;
    private final Consumer<Throwable> onUnknownOutcome;
    private final Deque<Batch> unsent = new ArrayDeque<>();
    private final Deque<Sent> sent = new ArrayDeque<>();
    private boolean closed;

    /** {@code onUnknownOutcome} must close this writer, since the log may or may not hold the failed batch. */
    BatchingCoordinatorWriter(
            GuardedLoop loop,
            int sharedBatchBytes,
            Function<ByteBuffer, Future<?>> appendCommitted,
            Consumer<Throwable> onUnknownOutcome) {
        this.loop = loop;
        this.sharedBatchBytes = sharedBatchBytes;
        this.appendCommitted = appendCommitted;
        this.onUnknownOutcome = onUnknownOutcome;
    }

    /** A write above {@link #sharedBatchBytes} gets its own batch, which the log rejects if it is too large. */
    @Override
    public void write(List<CoordinatorRecord> records, Completion completion) {
        if (!scheduleSendOrReject(completion)) {
            return;
        }
        long sizeBytes = 0;
        for (CoordinatorRecord record : records) {
            byte[] value = record.value();
            sizeBytes += RECORD_OVERHEAD_BYTES + record.key().length + (value == null ? 0 : value.length);
            for (Header header : record.headers()) {
                sizeBytes += HEADER_OVERHEAD_BYTES + header.key().length() + header.value().length;
            }
        }
        Batch last = unsent.peekLast();
        if (last == null || last.ownAppend != null || last.sizeBytes + sizeBytes > sharedBatchBytes) {
            unsent.add(new Batch(null));
        }
        Batch batch = unsent.getLast();
        batch.records.addAll(records);
        batch.completions.add(completion);
        batch.sizeBytes += sizeBytes;
    }

    @Override
    public void writeInTransaction(
            long producerId, short producerEpoch, List<CoordinatorRecord> records, Completion completion) {
        writeAlone(
                () -> appendCommitted.apply(MemoryRecords.withTransactionalRecords(
                                Compression.NONE, producerId, producerEpoch, 0, withTimestamps(records))
                        .buffer()),
                completion);
    }

    /** Fails every open write. Completes once none of their appends is still in flight. */
    Future<Void> close() {
        closed = true;
        List<Future<?>> outcomes = sent.stream().<Future<?>>map(Sent::outcome).toList();
        while (!sent.isEmpty()) {
            complete(sent.remove().completions(), Errors.NOT_COORDINATOR);
        }
        while (!unsent.isEmpty()) {
            complete(unsent.remove().completions, Errors.NOT_COORDINATOR);
        }
        return Future.join(outcomes).otherwiseEmpty().mapEmpty();
    }

    /** Runs an append in order with the other writes. Its future must complete once its batch is committed. */
    void writeAlone(Supplier<Future<?>> append, Completion completion) {
        if (scheduleSendOrReject(completion)) {
            unsent.add(new Batch(append));
            unsent.getLast().completions.add(completion);
        }
    }

    private boolean scheduleSendOrReject(Completion completion) {
        if (closed) {
            completion.onDone(Errors.NOT_COORDINATOR, Now.on(loop));
        } else if (unsent.isEmpty()) {
            loop.execute(this::send);
        }
        return !closed;
    }

    private SimpleRecord[] withTimestamps(List<CoordinatorRecord> records) {
        long nowMs = loop.wallClockMs();
        return records.stream()
                .map(record -> new SimpleRecord(nowMs, record.key(), record.value(), record.headers()))
                .toArray(SimpleRecord[]::new);
    }

    private void send() {
        while (!unsent.isEmpty()) {
            Batch batch = unsent.remove();
            Future<?> outcome = batch.ownAppend != null
                    ? batch.ownAppend.get()
                    : appendCommitted.apply(MemoryRecords.withRecords(Compression.NONE, withTimestamps(batch.records))
                            .buffer());
            sent.add(new Sent(batch.completions, outcome));
            loop.onComplete(outcome, done -> completeInOrder());
        }
    }

    private void completeInOrder() {
        while (!sent.isEmpty() && sent.getFirst().outcome().isComplete()) {
            Sent batch = sent.remove();
            Throwable failure = batch.outcome().cause();
            complete(batch.completions(), failure == null ? Errors.NONE : onFailure(failure));
        }
    }

    private Errors onFailure(Throwable failure) {
        Errors error = Errors.forException(failure);
        // These errors come before the append. After any other, the batch may be in the log.
        if (error == Errors.MESSAGE_TOO_LARGE || error == Errors.RECORD_LIST_TOO_LARGE) {
            return Errors.MESSAGE_TOO_LARGE;
        } else if (error == Errors.NOT_ENOUGH_REPLICAS) {
            return Errors.COORDINATOR_NOT_AVAILABLE;
        } else if (error == Errors.INVALID_TXN_STATE
                || error == Errors.INVALID_PRODUCER_EPOCH
                || error == Errors.TRANSACTION_COORDINATOR_FENCED) {
            return error;
        }
        onUnknownOutcome.accept(failure);
        return switch (error) {
            case REQUEST_TIMED_OUT -> error;
            case NOT_LEADER_OR_FOLLOWER, KAFKA_STORAGE_ERROR -> Errors.NOT_COORDINATOR;
            default -> Errors.COORDINATOR_NOT_AVAILABLE;
        };
    }

    private void complete(List<Completion> completions, Errors error) {
        for (Completion completion : completions) {
            // An earlier completion may have thrown, which unloads the shard and closes this writer.
            loop.run(() ->
                    completion.onDone(closed && error == Errors.NONE ? Errors.NOT_COORDINATOR : error, Now.on(loop)));
        }
    }
}
